"""The sound effects."""

from pathlib import Path

import numpy as np

from meshes import Array
from synth import band, bell, clock, glide, hertz, hiss, saw, seamless, sequence, sine, square, struck, swell, write


def thump(seconds: float, start: float, end: float, decay: float) -> Array:
    time = clock(seconds)
    return sine(glide(start, end, 25, time)) * struck(time, decay)


def rush(seconds: float, low: float, high: float, decay: float, attack: float = 0.002) -> Array:
    time = clock(seconds)
    sound = band(hiss(time, round(low)), low, high)
    return np.asarray(sound / sound.std() / 3 * struck(time, decay, attack))


def zap(seconds: float, start: float, end: float, rate: float, decay: float) -> Array:
    time = clock(seconds)
    return np.asarray(band(saw(glide(start, end, rate, time)), 80, 6000) * struck(time, decay))


def clang(seconds: float, lowest: float, decay: float) -> Array:
    time = clock(seconds)
    return np.asarray(sum(sine(lowest * ratio * time) * struck(time, decay * ratio**0.5) / ratio for ratio in (1, 1.51, 2.37, 3.19, 4.6)) / 2)


def explosion(seconds: float) -> Array:
    decay = 5 / seconds
    body = thump(seconds, 150, 38, decay) + 1.6 * rush(seconds, 40, 350, decay) + rush(seconds, 300, 1800, 2 * decay) + 0.7 * rush(seconds, 1500, 8000, 6 * decay)
    return np.tanh(1.5 * body)


def arpeggio(notes: list[int], gap: float, tail: float = 0.6) -> Array:
    return sequence(gap * len(notes) + tail, *((gap * index, bell(note, tail, 4 / tail)) for index, note in enumerate(notes)))


def horn(seconds: float, notes: list[int]) -> Array:
    time = clock(seconds)
    voices = sum(saw(glide(0.8 * hertz(note), hertz(note) * detune, 5, time)) for note in notes for detune in (0.994, 1.006))
    return band(np.tanh(np.asarray(voices) * (0.6 + 0.2 * sine(27 * time))), 50, 1400) * swell(time, 0.25, seconds / 2)


def kit(folder: Path) -> None:
    write(folder, {"press": arpeggio([76, 83], 0.05, 0.2), "focus": bell(81, 0.08, 40), "restore": arpeggio([69, 73, 76, 81, 85, 88], 0.055)})


def duel(folder: Path) -> None:
    loop, fall = clock(2.25), clock(1.0)
    write(folder, {
        "cannon": np.tanh(1.6 * (thump(0.35, 260, 55, 14) + 0.6 * zap(0.35, 2200, 160, 28, 16) + 0.8 * rush(0.35, 600, 6000, 35))),
        "missile": rush(0.7, 500, 3500, 5, 0.03) + 0.6 * thump(0.7, 200, 80, 25),
        "impact": rush(0.3, 300, 4000, 22) + clang(0.3, 420, 14) + thump(0.3, 220, 70, 20),
        "deflect": clang(0.4, 1320, 9) + 0.3 * zap(0.4, 900, 2600, 14, 14),
        "blast": explosion(1.4),
        "shatter": sequence(3.2, (0, explosion(3.2)), (0.02, 0.5 * clang(2.5, 190, 1.4)), (0.25, 0.25 * clang(2, 610, 2)), (0.5, 0.4 * explosion(2))),
        "step": thump(0.35, 120, 44, 13) + 0.3 * clang(0.35, 260, 22) + 0.35 * rush(0.35, 150, 1200, 30),
        "dash": rush(0.6, 200, 2600, 6, 0.03) + 0.7 * thump(0.6, 160, 50, 10),
        "hurt": np.tanh(2 * (clang(0.6, 150, 6) + rush(0.6, 200, 3000, 14) + 0.5 * zap(0.6, 420, 70, 9, 8))),
        "jet": seamless(rush(2.25, 60, 500, 0) + 0.45 * rush(2.25, 900, 4000, 0)),
        "hum": seamless(band(saw(55 * loop) + saw(55.5 * loop) + 0.6 * saw(82.5 * loop), 40, 420) + 0.06 * sine(440 * loop) * sine(1.5 * loop)),
        "orb": seamless(sine(220 * loop + 0.5 * sine(110 * loop) + 2 * sine(5 * loop)) * (1 + 0.3 * sine(10 * loop))),
        "roar": horn(2.6, [26, 38, 45, 51]) + 0.3 * rush(2.6, 80, 900, 1.5, 0.3),
        "warning": sequence(0.5, *((0.16 * beat, band(square(hertz(81) * clock(0.1)), 400, 2500) * swell(clock(0.1), 0.005, 0.02)) for beat in range(2))),
        "fall": (sine(glide(2100, 300, 1.3, fall)) + 0.6 * rush(1.0, 700, 2500, 0)) * swell(fall, 0.8, 0.03),
        "wave": horn(2.0, [29, 41]) + rush(2.0, 100, 1600, 1.5, 0.6),
    })


def shader(folder: Path) -> None:
    loop, random = clock(2.25), np.random.default_rng(5)
    babble = np.cumsum(np.repeat(random.choice([196.0, 233, 262, 311, 349, 466], 18), len(loop) // 18)) * loop[1]
    drops = [(2 * random.random(), 0.25 * random.random() * zap(0.06, 500, 900 + 900 * random.random(), 60, 60)) for _ in range(70)]
    ticks = [(beat / 16, rush(0.03, 1800 + 300 * (beat % 5), 7000, 150)) for beat in range(16)]
    write(folder, {
        "shot": sequence(0.75, (0, zap(0.4, 3200, 140, 16, 10) + 0.8 * thump(0.4, 240, 60, 16)), (0.45, 0.15 * clang(0.08, 1500, 60)), (0.62, 0.25 * clang(0.1, 2100, 50))),
        "babble": seamless(band(square(babble + 0.8 * sine(11 * loop)), 150, 2400) * (0.6 + 0.4 * sine(8 * loop))),
        "squeal": zap(0.6, 300, 2400, 6, 6) * (0.6 + 0.4 * square(34 * clock(0.6))) + rush(0.6, 800, 6000, 14),
        "alarm": band(square(700 * clock(1) + 12 * sine(4 * clock(1))), 500, 2500),
        "loss": np.round(4 * (zap(1.1, 880, 36, 3.5, 2.2) + 0.5 * rush(1.1, 300, 5000, 9))) / 4,
        "skitter": sequence(1, *ticks),
        "squash": rush(0.25, 500, 3500, 26) + thump(0.25, 700, 120, 24),
        "bite": np.tanh(3 * zap(0.35, 180, 70, 8, 8)) + rush(0.35, 1500, 6000, 25),
        "step": rush(0.14, 150, 1500, 45) + 0.5 * thump(0.14, 150, 80, 45),
        "splash": rush(0.4, 600, 5000, 11, 0.03) + 0.3 * zap(0.4, 300, 800, 30, 30),
        "trickle": seamless(0.5 * rush(2.25, 700, 6000, 0)) + sequence(2, *drops),
    })
