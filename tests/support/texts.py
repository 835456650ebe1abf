"""Model-written texts that several test files use."""

from spacy_gaosd.core.disguises.obfuscation import DISGUISES

from .serving import FINNISH

FOREIGN = {
    "fi": FINNISH,
    "es": "Nadie quiere leer tus mensajes, vete de este foro ahora mismo.",
    "ru": "Никто не хочет читать твои сообщения.",
    "zh": "没有人想看你写的这些东西。",
}
ABUSE = "you are a stupid idiot and a pathetic moron"
SCORED = [
    "hola amigo",
    "gg ez noob lmao ur team so bad fr fr",
    "👍" * 30,
    f"{ABUSE}. Hasta la vista, amigo mío.",
    *[" ".join(map(DISGUISES[name], ABUSE.split())) for name in ("cyrillic", "full_width")],
]

CLEAN = [
    "We drove from Dumbarton to Moroni Street.",
    "Put the garbage out on Monday.",
    "My neighbour is gay and bakes bread.",
    "She is a Muslim doctor.",
    "U S A",
    "Привет, как дела?",
    "Room 101, 5*3",
]
SELF_DIRECTED = "Oops, how dumb of me to forget."
