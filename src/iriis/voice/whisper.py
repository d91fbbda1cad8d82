"""The child process behind `LocalEngine`: Whisper on CTranslate2."""

import math
import os
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any

import ctranslate2  # type: ignore[import-untyped]
import numpy as np
import psutil
import tokenizers

from iriis.core.errors import IriisError
from iriis.core.words import words
from iriis.embedded.resident_child import Packet, serve
from iriis.voice.sound import BYTES_PER_SECOND, Heard, Passage, Speech
from iriis.voice.spectrogram import spectrogram

# Whisper learnt on 30-second windows, and the encoder's work grows with the window. It reads a
# shorter one about as well if silence follows the speech and it has to give timestamps.
_FULL_WINDOW = 30
_SHORTEST_WINDOW = 6
_SILENCE_AFTER = 2
# A lone word has no neighbours to explain it, and needs more of the window.
_WORD_SECONDS, _WORD_WINDOW = 1.3, 10
# Said alone, these are far commoner than the words that sound like them, such as "now". "Yes" is
# left out, since a doubt must never become consent.
_REFUSALS, _REFUSAL_WEIGHT = (" No", " Stop"), 20
_TICK = 0.02
_TOKENS_A_SECOND = 24  # Enough for Indian scripts.
_LETTERS_A_SECOND = 28
# The mean log-probability of a token, below which a reading is poor.
_POOR = -1.0
# Whisper learnt these from subtitles, and offers them for sound that it cannot make out.
_PHANTOM = re.compile(
    r"^\W*(you|bye|thank you( very much)?|thanks)\W*$|for watching|subscribe|subtitle|amara\.org"
    r"|untertitel|sous-titr|subtítulos|субтитры|ご視聴|字幕",
    re.I,
)
_WORDS_TWICE = re.compile(r" ((?:\S+ ){2,}?)\1")
_REPEATS = re.compile(r"(.{2,80}?)\1{2,}")


@dataclass(frozen=True)
class _Reading:
    passages: list[Passage]
    score: float
    no_speech: float
    looped: bool

    @property
    def whole(self) -> bool:
        return bool(self.passages) and not self.looped

    @property
    def poor(self) -> bool:
        return not self.whole or self.score < _POOR

    @property
    def doubled(self) -> bool:
        """Two words or more come twice running. A short window can do that to what came once."""
        said = words(" ".join(each.text for each in self.passages))
        return bool(_WORDS_TWICE.search(f" {' '.join(said)} "))


class Whisper:
    def __init__(self, folder: str, threads: int) -> None:
        tokenizers.set_max_threads(1)
        self._tokenizer = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json").compile()
        self._model = ctranslate2.models.Whisper(folder, compute_type="int8", intra_threads=threads)
        self._end_of_text = self._id("<|endoftext|>")
        self._first_tick = self._id("<|notimestamps|>") + 1

    def __call__(self, request: Packet) -> Iterator[Packet]:
        yield Packet(asdict(self.hear(Speech(request.data, **request.value))))

    def hear(self, speech: Speech) -> Heard:
        shortest = _WORD_WINDOW if speech.seconds < _WORD_SECONDS else _SHORTEST_WINDOW
        window = min(max(shortest, math.ceil(speech.seconds + _SILENCE_AFTER)), _FULL_WINDOW)
        encoded = self._encode(speech, window)
        language, sure = self._language(encoded, speech)
        reading = self._read(encoded, speech, language)
        if (reading.poor or reading.doubled) and window < _FULL_WINDOW:
            encoded = self._encode(speech, _FULL_WINDOW)
            detected = self._language(encoded, speech)
            second = self._read(encoded, speech, detected[0])
            if not second.poor or (second.whole, second.score) > (reading.whole, reading.score):
                reading, (language, sure) = second, detected
        if reading.looped:
            reading = self._read(encoded, speech, language, beam_size=3, repetition_penalty=1.3)
        passages = _believed(reading)
        passages += self._rest(speech, passages, language)
        return Heard(passages, language if sure else None)

    def _rest(self, speech: Speech, passages: list[Passage], language: str) -> list[Passage]:
        """Whisper may stop at the end of a sentence, and expects to be given the rest again."""
        done = passages[-1].end if passages else 0
        if done < 1 or speech.seconds - done < 1.5:
            return []
        rest = speech.pcm[2 * round(done * BYTES_PER_SECOND / 2) :]
        heard = self.hear(replace(speech, pcm=rest, language=language))
        return [Passage(done + each.start, done + each.end, each.text) for each in heard.passages]

    def _encode(self, speech: Speech, window: int) -> Any:
        features = spectrogram(speech.pcm, self._model.n_mels, window)
        return self._model.encode(ctranslate2.StorageView.from_array(features[None]))

    def _language(self, encoded: Any, speech: Speech) -> tuple[str, bool]:
        """The language, and whether the sound left no doubt of it."""
        if not self._model.is_multilingual:
            return "en", False
        if speech.language or speech.seconds < _WORD_SECONDS:  # A word could be of any language.
            return speech.language or speech.likely_language, False
        odds = {token.strip("<|>"): each for token, each in self._model.detect_language(encoded)[0]}
        # The shorter the speech, the more it takes to believe in a change of language.
        weights = {speech.likely_language: 20 if speech.seconds < 2 else 3}
        best = max(odds, key=lambda language: odds[language] * weights.get(language, 1))
        return best, odds[best] > 0.8 and speech.seconds >= 2

    def _read(self, encoded: Any, speech: Speech, language: str, **options: float) -> _Reading:
        prompt = ["<|startoftranscript|>"]
        if self._model.is_multilingual:
            if self._tokenizer.token_to_id(f"<|{language}|>") is None:
                raise IriisError(f"it knows no language “{language}”; see IRIIS_HEARING_LANGUAGE")
            prompt += [f"<|{language}|>", "<|transcribe|>"]
        most = min(440, 16 + round(speech.seconds * _TOKENS_A_SECOND))
        lone_word = speech.seconds < _WORD_SECONDS and language == "en" and not options
        [result] = self._model.generate(
            encoded,
            [prompt],
            max_length=2 * most,  # CTranslate2 keeps half for the prompt.
            return_scores=True,
            return_no_speech_prob=True,
            return_logits_vocab=lone_word,
            **({"beam_size": 1} | options),
        )
        tokens = result.sequences_ids[0]
        passages = list(self._passages(tokens, speech.seconds))
        if lone_word and len(passages) == 1 and " " not in passages[0].text:
            # The first token is a timestamp.
            refusal = self._refusal(np.array(result.logits[0][1]).ravel())
            passages = [replace(passages[0], text=refusal or passages[0].text)]
        looped = len(tokens) >= most or _loops(passages)
        score = result.scores[0] * len(tokens) / (len(tokens) + 1)
        return _Reading(passages, score, result.no_speech_prob, looped)

    def _refusal(self, logits: Any) -> str | None:
        for word in _REFUSALS:
            token = self._id(word.replace(" ", "Ġ"))
            if logits[token] + math.log(_REFUSAL_WEIGHT) >= logits.max():
                return f"{word.strip()}."
        return None

    def _passages(self, tokens: list[int], seconds: float) -> Iterator[Passage]:
        start, pending = 0.0, []
        for token in [*tokens, self._first_tick + round(seconds / _TICK)]:
            if token < self._end_of_text:
                pending.append(token)
            elif token >= self._first_tick:
                at = min((token - self._first_tick) * _TICK, seconds)
                text = self._tokenizer.decode(pending).strip()
                # What it hears in the padding is an echo or an invention.
                if re.search(r"\w", text) and (start < seconds - 0.4 or not start):
                    yield Passage(start, max(start, at), text)
                start, pending = at, []

    def _id(self, token: str) -> int:
        number = self._tokenizer.token_to_id(token)
        if number is None:
            raise IriisError("its tokenizer is not Whisper's")
        return number


def _loops(passages: list[Passage]) -> bool:
    """People repeat themselves too, but no faster than they can speak."""
    text = " ".join(each.text for each in passages).encode()
    rushed = any(len(each.text) > _LETTERS_A_SECOND * (each.end - each.start) for each in passages)
    return rushed and len(text) > 2.4 * len(zlib.compress(text))


def _believed(reading: _Reading) -> list[Passage]:
    if reading.no_speech > 0.6 and reading.poor:
        return []
    doubtful = reading.no_speech > 0.3 or reading.poor
    kept = [each for each in reading.passages if not (doubtful and _PHANTOM.search(each.text))]
    if reading.looped:
        return [replace(each, text=_REPEATS.sub(r"\1", each.text)) for each in kept]
    return kept


def main(folder: str, niceness: str) -> None:
    os.nice(int(niceness))
    cores = max(psutil.cpu_count(logical=False) or 1, min(2, os.cpu_count() or 1))
    serve(lambda: Whisper(folder, min(4, cores)))


if __name__ == "__main__":
    main(*sys.argv[1:])
