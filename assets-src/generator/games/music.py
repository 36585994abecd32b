"""The music. Times are in beats, and notes are MIDI's."""

from pathlib import Path

import numpy as np

from games.sounds import explosion, rush, thump
from meshes import Array
from synth import Track, band, bell, clock, hertz, saw, sine, square, struck, swell, write

# One for each bar: a bass note, and the chord above it.
Chords = list[tuple[int, list[int]]]
# For each bar: notes, where 0 is a rest, and their beats.
Tune = list[list[tuple[int, float]]]

DUEL_CHORDS: Chords = [
    (38, [62, 65, 69]), (34, [62, 65, 70]), (41, [60, 65, 69]), (36, [60, 64, 67]),
    (38, [62, 65, 69]), (34, [62, 65, 70]), (31, [62, 67, 70]), (33, [61, 64, 69]),
]
DUEL_TUNE: Tune = [
    [(74, 1.5), (69, 0.5), (74, 1), (76, 1)], [(77, 3), (74, 1)], [(72, 1.5), (77, 1.5), (81, 1)], [(79, 3), (76, 1)],
    [(77, 1.5), (76, 0.5), (74, 1), (81, 1)], [(82, 2), (81, 1), (77, 1)], [(79, 1.5), (77, 1.5), (74, 1)], [(76, 2), (73, 2)],
]
BOSSA_CHORDS: Chords = [
    (45, [60, 64, 67, 71]), (38, [60, 64, 66, 71]), (43, [59, 62, 66, 69]), (36, [59, 62, 64, 67]),
    (42, [57, 60, 64, 66]), (35, [57, 60, 63, 66]), (40, [55, 59, 62, 66]), (40, [56, 59, 62, 65]),
]
BOSSA_TUNE: Tune = [
    [(0, 0.5), (76, 1), (79, 0.5), (83, 1), (81, 1)], [(78, 1.5), (76, 1), (74, 1.5)], [(0, 0.5), (74, 1), (78, 0.5), (81, 1), (79, 1)], [(76, 2.5), (0, 1.5)],
    [(0, 0.5), (72, 1), (76, 0.5), (81, 1), (78, 1)], [(75, 1.5), (78, 1), (72, 1.5)], [(71, 1.5), (74, 0.5), (78, 1), (79, 1)], [(80, 1.5), (77, 1), (74, 1.5)],
]


def strings(note: int, seconds: float, brightest: float = 2200, attack: float = 0.35) -> Array:
    time = clock(seconds)
    voices = sum(saw(hertz(note + detune) * time + 7 * detune) for detune in (-0.09, 0.01, 0.1))
    return band(np.asarray(voices), 40, brightest) * swell(time, attack, seconds / 3) / 3


def pluck(note: int, seconds: float, brightest: float) -> Array:
    time = clock(seconds)
    tone = saw(hertz(note) * time)
    return (band(tone, 30, brightest) * np.exp(-18 * time) + band(tone, 30, brightest / 4)) * struck(time, 5)


def voice(note: int, seconds: float, hollow: float) -> Array:
    time = clock(seconds)
    cycles = hertz(note) * (time + 0.0002 * sine(5.5 * time) * np.minimum(1, 2 * time))
    return band(hollow * square(cycles) + (1 - hollow) * (saw(cycles) + saw(cycles * 1.004)), 150, 2800) * swell(time, 0.02, 0.08) * np.exp(-0.6 * time)


def add_tune(track: Track, tune: Tune, first_bar: int, beat: float, level: float, hollow: float, shift: int = 0) -> None:
    start = 4.0 * first_bar
    for note, beats in (each for bar in tune for each in bar):
        if note:
            sound = voice(note + shift, beats * beat, hollow)
            track.add(start * beat, sound, level)
            track.add((start + 0.75) * beat, sound, level / 4, 0.7)
        start += beats


def battle(beat: float = 60 / 132) -> Array:
    tones, drums = Track(128 * beat), Track(128 * beat)
    kick, hat = thump(0.3, 190, 48, 13), rush(0.1, 7000, 15000, 55)
    snare = rush(0.3, 900, 9000, 17) + 0.6 * thump(0.3, 300, 180, 26)
    for bar, (root, chord) in enumerate(DUEL_CHORDS * 4):
        start, is_break = 4 * bar * beat, 16 <= bar < 20
        for index, note in enumerate(chord):
            tones.add(start, strings(note, 4.6 * beat), 0.15, 0.6 * (index - 1))
        for step in range(16):
            at = start + step * beat / 4
            tones.add(at, pluck((chord + [chord[0] + 12])[(0, 2, 3, 1, 2, 3, 1, 2)[step % 8]] + 12, 0.3, 5000), 0.09, 0.6 if step % 2 else -0.6)
            drums.add(at, hat, 0.2 if step % 4 == 2 else 0.08, 0.3)
            if not is_break:
                drums.add(at, pluck(root + 12 * (step % 8 == 6), beat / 4, 1300), 0.26 if step % 4 else 0.12)
                drums.add(at, kick, 0.48 * (step % 4 == 0))
                drums.add(at, snare, 0.36 if step % 8 == 4 else 0.022 * step * (bar % 8 == 7 and step > 8))
        if bar % 8 == 0:
            tones.add(start, rush(2, 3000, 12000, 2.5), 0.2)
    add_tune(tones, DUEL_TUNE, 8, beat, 0.14, 0.1, -12)
    add_tune(tones, DUEL_TUNE, 24, beat, 0.13, 0.1)
    return np.tanh(tones.in_hall(0.5) + drums.in_hall(0.06, 0.8))


def calm(beat: float = 60 / 70) -> Array:
    track = Track(32 * beat)
    for bar, (root, chord) in enumerate(DUEL_CHORDS):
        for index, note in enumerate([root, *chord]):
            track.add(4 * bar * beat, strings(note, 5.5 * beat, 900, 1.2), 0.2, 0.3 * (index - 1))
        for step, place in enumerate((0, 1, 2, 1, 2, 0)):
            track.add((4 * bar + step / 2) * beat, bell(chord[place] + 12 * (1 + (step == 5)), 2.5, 2), 0.06, 0.5 - step % 2)
    return track.in_hall(0.8, 3.5)


def bossa(beat: float = 60 / 138) -> Array:
    track, shaker, rim = Track(96 * beat), rush(0.09, 5000, 12000, 45, 0.012), thump(0.06, 1900, 900, 80)
    for bar, (root, chord) in enumerate(BOSSA_CHORDS * 3):
        start = 4 * bar * beat
        for at, note, beats in ((0, root, 1.4), (1.5, root, 0.45), (2, root + 7, 1.4), (3.5, root + 7, 0.45)):
            track.add(start + at * beat, bell(note, beats * beat, 2.5, 1, 0.28), 0.25)
        for at in ((0, 1.5, 3), (1, 2.5))[bar % 2]:
            track.add(start + at * beat, rim, 0.16, -0.4)
            for index, note in enumerate(chord):
                track.add(start + at * beat + 0.008 * index, bell(note, 1.3 * beat, 3.5, 1, 0.22), 0.085, 0.3 * (index - 1.5))
        for step in range(8):
            track.add(start + step * beat / 2, shaker, 0.14 if step % 2 else 0.08, 0.5)
    add_tune(track, BOSSA_TUNE, 8, beat, 0.1, 1)
    add_tune(track, BOSSA_TUNE, 16, beat, 0.11, 0.6, -12)
    return track.in_hall(0.22, 1.3)


def crushed(music: Array) -> Array:
    """The same notes, in mono, at 4 kHz and three bits."""
    steps = np.round(music.mean(axis=1)[::12] / np.abs(music).max() * 4)
    return band(np.repeat(steps, 12)[: len(music)], 60, 5000)


def cadence(chords: Chords, gap: float) -> Array:
    """An ending, whose last chord is held."""
    track = Track(gap * len(chords) + 5)
    for index, (root, chord) in enumerate(chords):
        for note in (root, root + 12, *chord):
            track.add(gap * index, strings(note, 3 if index == len(chords) - 1 else 1.3 * gap, 3200, 0.03), 0.2)
        track.add(gap * index, bell(chord[-1] + 12, 2, 2.5), 0.15)
        track.add(gap * index, band(explosion(1), 30, 250), 0.25)
    return track.in_hall(0.5)


def kit(folder: Path) -> None:
    victory = cadence([(34, [62, 65, 70]), (36, [64, 67, 72]), (38, [66, 69, 74])], 0.55)
    write(folder, {"victory": victory, "defeat": cadence([(31, [58, 62, 67]), (33, [57, 61, 64]), (26, [53, 57, 62])], 0.8)})


def duel(folder: Path) -> None:
    write(folder, {"battle": battle(), "calm": calm()})


def shader(folder: Path) -> None:
    music = bossa()
    write(folder, {"bossa": music, "bossa_crushed": crushed(music)})
