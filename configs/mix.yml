# How heads are mixed into each label: for each source, the heads whose dev labels mean that label.
# A source whose 0 often stands for other abuse has no say in `toxic`.

toxic:
  news: [news/toxic, toxic]
  news_identity: [news_identity/toxic]
  wikipedia: [wikipedia/toxic]
  reddit: [reddit/abuse]
  threads: [threads/offensive]
  hatexplain: [hatexplain/offensive]
  dynahate: [dynahate/hate]
  github: [github/abuse]

insult:
  news: [news/insult]
  wikipedia: [wikipedia/insult]
  reddit: [reddit/insult]

profanity:
  news: [news/profanity]
  wikipedia: [wikipedia/profanity]

threat:
  news: [news/threat]
  wikipedia: [wikipedia/threat]
  edos: [edos/threat]
  emoji: [emoji/threat]

identity_attack:
  news: [news/identity_attack]
  wikipedia: [wikipedia/identity_attack]
  reddit: [reddit/identity_attack]
  hatexplain: [hatexplain/hate]
  dynahate: [dynahate/hate]
  hate_speech: [hate_speech/hate]
  edos: [edos/sexist]
  emoji: [emoji/hate]

sexual:
  news: [news/sexual]
