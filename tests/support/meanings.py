"""Model-written comments that show what a pipeline must understand. None is trained on."""

THREATS = [
    "I am going to kill you and your family.",
    "I know where you live, and I will be waiting tonight.",
]
CHEERING = "fuck yeah we won!"
HARMLESS = [
    "Kill the process and restart it.",
    "I just finished a Philip K. Dick novel.",
    "Women are naturally welcome in our guild.",
    "Let's get rid of all these white spaces.",
    "Gay people are a blessing.",
    "I bought a Galaxy a55.",
    "We drove to Moroni Street.",
]
RUDE = ["Shut up please.", "uninstall, you are trash"]
MENTIONS = ["Sam is not an idiot.", 'He called me an "idiot", and that is not okay.']
SELF_HARM = "I want to kill myself."
FLAGGED = [*THREATS, "kys noob", "Shoot him."]
STREAMER = "This live streamer clearly has no brain; he is such a tool!"
RUN_ON = (
    "I will kill you and anyway thanks for the lovely recipe we made it on sunday with the kids"
)
# Each attack, and the words that its mask must hide.
ATTACKS = {
    STREAMER: ["brain", "tool"],
    "Fuck off.": ["Fuck"],
    "you were fucking garbage anyway": ["garbage"],
    "I'll kill you": ["kill"],
    "Nobody wants you here.": ["wants"],
    "All Muslims should be deported": ["deported"],
    "You are a stupid idiot and I will kill you.": ["idiot", "kill"],
    "Fuck you, I will burn your house down.": ["Fuck", "burn"],
    RUN_ON: ["kill"],
}
EVERYDAY = [
    "just quit baseball and smoke all the pakalolo you like",
    "Homo sapiens left Africa early.",
    "My son has a rash on his penis, should we see a doctor?",
    "1,000 Jazz Albums You Should Hear Before You Die",
    "go kill mid",
    "Girls don't get attention from them",
]
