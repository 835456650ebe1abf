"""Randomly initialised Hugging Face models, small enough to train in seconds."""

import re
import string
from pathlib import Path

import torch
import transformers
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from spacy_gaosd.formats.semeval import read_semeval

ROOT = Path(__file__).parents[2]
DEMO = ROOT / "corpus" / "demo"
ENCODERS = ["bert", "roberta", "modernbert"]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "intermediate_size": 64,
    "max_position_embeddings": 66,
}


def demo_texts():
    return [post.text for post in read_semeval(DEMO / "train.csv")]


def wordpiece_tokenizer():
    words = set(re.findall("[a-z]+", " ".join(demo_texts()).lower())) - {"moron", "morons"}
    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = {*words, *characters, *(f"##{letter}" for letter in characters), "mor", "##on"}
    vocab = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(pieces)]
    ids = {piece: index for index, piece in enumerate(vocab)}
    backend = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer()
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    # As in MiniLM's tokenizer file.
    backend.enable_truncation(16)
    backend.enable_padding(length=16)
    names = ["pad_token", "unk_token", "cls_token", "sep_token", "mask_token"]
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, **dict(zip(names, vocab, strict=False))
    )


def byte_level_tokenizer(post_processor, **special_tokens):
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=700,
        special_tokens=list(dict.fromkeys(special_tokens.values())),
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([f" {text}" for text in demo_texts()], trainer)
    backend.post_processor = post_processor
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special_tokens)


def save_tiny_models(folder):
    """Save each under its name: bert, roberta, modernbert and gpt2."""
    torch.manual_seed(0)
    wordpiece = wordpiece_tokenizer()
    framed = byte_level_tokenizer(
        processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False),
        bos_token="<s>",
        pad_token="<pad>",
        eos_token="</s>",
    )
    plain = byte_level_tokenizer(processors.ByteLevel(), eos_token="<|endoftext|>")
    framed_ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    configs = {
        "bert": (wordpiece, transformers.BertConfig(vocab_size=len(wordpiece), **SIZES)),
        "roberta": (framed, transformers.RobertaConfig(vocab_size=len(framed), **SIZES)),
        "modernbert": (
            framed,
            transformers.ModernBertConfig(
                vocab_size=len(framed), cls_token_id=0, sep_token_id=2, **framed_ids, **SIZES
            ),
        ),
        "gpt2": (
            plain,
            transformers.GPT2Config(
                vocab_size=len(plain),
                n_embd=32,
                n_layer=1,
                n_head=2,
                n_positions=256,
                bos_token_id=0,
                eos_token_id=0,
            ),
        ),
    }
    for name, (tokenizer, config) in configs.items():
        tokenizer.save_pretrained(folder / name)
        transformers.AutoModel.from_config(config).save_pretrained(folder / name)


BERT, GPT2, DETOXIFY = (
    "google-bert/bert-base-uncased",
    "distilbert/distilgpt2",
    "unitary/toxic-bert",
)
