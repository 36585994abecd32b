"""Oscillators, filters and a mixing desk, at 48 kHz."""

import io
from pathlib import Path

import numpy as np
import soundfile  # type: ignore[import-untyped, import-not-found, unused-ignore]
from scipy import signal  # type: ignore[import-untyped, import-not-found, unused-ignore]

from glb import save
from meshes import Array

RATE = 48000


def clock(seconds: float) -> Array:
    return np.arange(round(seconds * RATE)) / RATE


def hertz(note: float) -> float:
    """Of a MIDI note."""
    return float(440 * 2 ** ((note - 69) / 12))


def glide(start: float, end: float, rate: float, time: Array) -> Array:
    """Cycles so far, of a tone that falls or rises from one frequency towards another."""
    return np.asarray(end * time + (start - end) * (1 - np.exp(-rate * time)) / rate)


def sine(cycles: Array) -> Array:
    return np.asarray(np.sin(2 * np.pi * cycles))


def saw(cycles: Array) -> Array:
    """The slope of a parabola, which aliases far less than a plain ramp."""
    return np.asarray(np.gradient((cycles % 1 - 0.5) ** 2) / np.gradient(cycles))


def square(cycles: Array) -> Array:
    return saw(cycles) - saw(cycles + 0.5)


def hiss(time: Array, seed: int = 0) -> Array:
    return np.random.default_rng(seed).normal(0, 0.5, len(time))


def band(sound: Array, low: float, high: float) -> Array:
    return np.asarray(signal.sosfilt(signal.butter(2, [low, high], "bandpass", fs=RATE, output="sos"), sound, axis=0))


def struck(time: Array, decay: float, attack: float = 0.002) -> Array:
    """An envelope that rises, dies away, and is silent at its end."""
    return np.asarray(np.minimum(1, time / attack) * np.exp(-decay * time) * np.minimum(1, (time[-1] - time) / 0.02))


def swell(time: Array, attack: float, release: float) -> Array:
    return np.asarray(np.minimum(1, time / attack) * np.minimum(1, (time[-1] - time) / release))


def bell(note: float, seconds: float, decay: float = 5, ratio: float = 2, brightness: float = 0.3) -> Array:
    time = clock(seconds)
    return sine(hertz(note) * time + brightness * sine(hertz(note) * ratio * time) * np.exp(-2 * decay * time)) * struck(time, decay)


def seamless(sound: Array, overlap: float = 0.25) -> Array:
    """Fades its end into its start, so that it loops."""
    share = clock(overlap) / overlap
    return np.concatenate([sound[: len(share)] * np.sqrt(share) + sound[-len(share) :] * np.sqrt(1 - share), sound[len(share) : -len(share)]])


class Track:
    """Stereo. What runs past its end comes back at its start, so music loops."""

    def __init__(self, seconds: float) -> None:
        self.samples = np.zeros((round(seconds * RATE), 2))

    def add(self, seconds: float, sound: Array, level: float = 1, pan: float = 0) -> None:
        self.samples[(round(seconds * RATE) + np.arange(len(sound))) % len(self.samples)] += sound[:, None] * np.sqrt([1 - pan, 1 + pan]) * level

    def in_hall(self, wet: float, seconds: float = 2.0) -> Array:
        time, length = clock(seconds), len(self.samples)
        hall = band(np.stack([hiss(time, side) * struck(time, 6.5 / seconds, 0.03) for side in (1, 2)], -1), 250, 5000)
        echoes = np.fft.irfft(np.fft.rfft(self.samples, axis=0) * np.fft.rfft(hall, length, axis=0), length, axis=0)
        return np.asarray(self.samples + wet * echoes / np.sqrt(np.sum(hall**2) / 2))


def sequence(seconds: float, *parts: tuple[float, Array]) -> Array:
    """Mono, with each sound from its own time on."""
    track = Track(seconds)
    for start, sound in parts:
        track.add(start, sound)
    return track.samples[:, 0]


def write(folder: Path, sounds: dict[str, Array]) -> None:
    """Each as Ogg Vorbis, with its peak at 0.8."""
    for name, sound in sounds.items():
        encoded, scaled = io.BytesIO(), 0.8 * sound / np.abs(sound).max()
        with soundfile.SoundFile(encoded, "w", RATE, sound.ndim, format="ogg") as file:
            # The encoder overflows its stack on a long block.
            for start in range(0, len(scaled), RATE):
                file.write(scaled[start : start + RATE])
        save(folder / f"{name}.ogg", encoded.getvalue())
