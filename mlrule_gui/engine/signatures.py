"""Finds the names under messages. Rules that tested them would only memorise the writers."""

import numpy as np

from mlrule_gui.engine.texts import TokenIndex
from mlrule_gui.engine.tokens import TOKENIZERS

_SIGN_OFFS = {  # by the most words that may follow: a name with a firm or an e-mail address, or a name alone
    8: "regards sincerely faithfully wishes grüße grüßen gruß cordialement salutations saludos atentamente saluti"
    " atenciosamente cumprimentos groet groeten hälsningar hilsen pozdrawiam уважением saygılarımla εκτίμηση",
    2: "thanks thx cheers best yours danke mfg lg vg merci gracias grazie obrigado obrigada спасибо teşekkürler",
}
_SIGNED = 0.9  # the share of a name's occurrences that follow a sign-off
_FEW = 20  # so few words are rather a stock ending, such as "Thanks, urgent"


def signature_words(index: TokenIndex, is_used: np.ndarray) -> np.ndarray:
    """Per word, whether it hardly occurs but between a sign-off and the text's end. `is_used` is per position."""
    tokens, size = index.tokens, len(index.vocabulary)
    is_signature = np.zeros(len(tokens), bool)
    for most, sign_offs in _SIGN_OFFS.items():
        ranges = (index.first_position[[*index.range_of(word, False)]] for word in TOKENIZERS["words"].split(sign_offs))
        found = np.concatenate([index.positions[first:last] for first, last in ranges])
        found = found[tokens[np.minimum(found[:, None] + np.arange(1, most + 2), len(tokens) - 1)].min(axis=1) == 0]
        while len(found := found[tokens[found + 1] != 0] + 1):
            is_signature[found] = True
    signed = np.bincount(tokens[is_signature & is_used], minlength=size)
    is_name = (signed > 1) & (signed >= _SIGNED * np.bincount(tokens[is_used], minlength=size))
    return is_name & (np.count_nonzero(is_name) > _FEW)
