"""From a file to one channel of samples, through FFmpeg's libraries.

FFmpeg reads a cut-off file without complaint, so whether a file is whole is checked here.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from av.container import InputContainer

from pdx.audio.measurement import Fault, Unmeasurable
from pdx.core.arrays import Array

_OPTIONS = {
    # FFmpeg also knows playlists, which name other files and addresses. Each format here holds its own sound.
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,nsp,ogg,w64,wav",
    "protocol_whitelist": "file",
    # Otherwise it searches the samples of a WAV file for a compressed stream.
    "max_probe_packets": "0",
}
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
"""PyAV 18, the last for Python 3.11, would refuse a tag that is not UTF-8. Later releases have no such option."""
_HIGHEST_RATE = 384_000
_MOST_CHANNELS = 8
_CODEC_PADDING_SECONDS = 0.1
"""Lossy codecs fill up their first and last frames, and programs differ in whether they count that."""
_MISCOUNTED = 64
"""Some programs count the header's own bytes, or a padding byte, into the size."""
_UNKNOWN_BYTES = 0x7FFF0000
"""A program that writes WAV to a pipe cannot know the size, and declares about 2 or 4 GB."""
_LARGEST_OGG_PAGE = 65_307
_ENDS_EARLY = "the file ends before its sound does"


def read(path: Path, longest_seconds: int) -> tuple[Array, int]:
    """The loudest channel, with full scale at 1, and its sample rate. The content decides the format."""
    try:
        with path.open("rb") as raw, _open(path) as container:
            channels, rate = _decode(container, _declared_seconds(container, raw), longest_seconds)
            ends_early = _ENDS_EARLY_BY_FORMAT.get(container.format.name)
            if ends_early and ends_early(raw, path.stat().st_size):
                raise Unmeasurable(Fault.CUT_OFF, _ENDS_EARLY)
    except OSError as error:
        raise Unmeasurable(Fault.UNREADABLE, str(error.strerror)) from None
    if not len(channels):
        raise Unmeasurable(Fault.TOO_SHORT, "the file holds no sound")
    if not np.isfinite(channels).all():
        raise Unmeasurable(Fault.DAMAGED, "some samples are not numbers")
    # A mix would cancel channels of opposite phase, and colour those of two microphones.
    loudest = max(channels.T, key=lambda channel: channel.var(dtype=np.float64))
    return loudest.astype(np.float64), rate


def _open(path: Path) -> InputContainer:
    """A container that has a track of sound."""
    try:
        container = av.open(f"file:{path}", "r", container_options=_OPTIONS, **_ANY_TAGS)
    except av.FFmpegError:
        with path.open("rb") as raw:
            start = raw.read(8)
        if start.endswith(b"ftyp") or start.startswith(b"OggS"):  # an m4a's index is written last
            raise Unmeasurable(Fault.CUT_OFF, "the file begins as a recording, but is incomplete") from None
        raise Unmeasurable(Fault.NOT_AUDIO, "it is in no format that pdx reads") from None
    if not container.streams.audio or container.streams.audio[0].codec_context is None:
        container.close()
        raise Unmeasurable(Fault.NOT_AUDIO, "it has no track of sound that pdx can decode")
    return container


def _declared_seconds(container: InputContainer, raw: BinaryIO) -> float:
    """The length that the header states, or 0. What FFmpeg estimates from the size of a file does not count."""
    stream = container.streams.audio[0]
    name = container.format.name
    if name in ("aac", "amr") or (name == "mp3" and not _mp3_declares_length(raw)):
        return 0.0
    if name == "caf" and stream.codec_context.name.startswith("pcm") and stream.codec_context.sample_rate:
        return stream.frames / stream.codec_context.sample_rate
    return float((stream.duration or 0) * (stream.time_base or 0))


def _decode(container: InputContainer, declared_seconds: float, longest_seconds: int) -> tuple[Array, int]:
    """The samples, with a column for each channel, and their rate."""
    codec = container.streams.audio[0].codec_context
    padding = 0.0 if codec.name.startswith(("pcm", "flac")) else _CODEC_PADDING_SECONDS
    if declared_seconds > longest_seconds + padding:
        raise Unmeasurable(Fault.TOO_LONG, f"{declared_seconds:.1f} s, and the limit is {longest_seconds} s")

    samples = bytearray()
    count = 0
    rate = 0
    channels = 1
    for frame in _frames(container):
        count += frame.samples
        rate = frame.rate
        channels = frame.layout.nb_channels
        if rate > _HIGHEST_RATE or channels > _MOST_CHANNELS:
            raise Unmeasurable(Fault.TOO_LARGE, f"the limits are {_HIGHEST_RATE} Hz and {_MOST_CHANNELS} channels")
        if count > (longest_seconds + padding) * rate:
            raise Unmeasurable(Fault.TOO_LONG, f"it goes on past the limit of {longest_seconds} s")
        samples += _as_floats(frame).tobytes()
    seconds = (count + _MISCOUNTED) / rate if count else 0.0
    if seconds + padding < declared_seconds:
        raise Unmeasurable(Fault.CUT_OFF, _ENDS_EARLY)
    return np.frombuffer(samples, np.float32).reshape(count, channels), rate


def _as_floats(frame: av.AudioFrame) -> Array:
    """The samples in the order of time, with full scale at 1. FFmpeg's converter takes longer to start than this."""
    samples = frame.to_ndarray().T
    floats = samples.astype(np.float32)
    if samples.dtype.kind == "f":
        return floats
    floats /= 2 ** (frame.format.bits - 1)
    return floats - 1 if samples.dtype.kind == "u" else floats


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """The frames of the first track of sound. They have no gap between them, and are all of one kind."""
    stream = container.streams.audio[0]
    if stream.codec_context.name == "flac":
        stream.codec_context.options = {"err_detect": "crccheck+explode"}
    # Tags and padding before or after the sound of these two look like broken packets.
    may_have_padding = container.format.name in ("mp3", "wav")
    first_kind = None
    has_gap = False
    try:
        for packet in container.demux(stream):
            if packet.is_corrupt and not may_have_padding:
                raise Unmeasurable(Fault.CUT_OFF, _ENDS_EARLY)
            try:
                frames = packet.decode()
            except av.InvalidDataError:
                if not may_have_padding:
                    raise
                has_gap = first_kind is not None
                continue
            for frame in frames:
                kind = (frame.rate, frame.layout.name, frame.format.name)
                first_kind = first_kind or kind
                if has_gap or kind != first_kind:
                    raise Unmeasurable(Fault.DAMAGED, "the sound breaks off, or changes its format, on the way")
                yield frame
    except av.FFmpegError:
        raise Unmeasurable(Fault.CUT_OFF, "the sound cannot be decoded to its end") from None


def _mp3_declares_length(raw: BinaryIO) -> bool:
    """It does so by a tag in its first frame."""
    header = raw.read(10)
    if header.startswith(b"ID3"):
        size = 0
        for byte in header[6:]:  # seven bits in each
            size = size * 128 + byte
        raw.seek(10 + size)
    first_frame = raw.read(48)
    return b"Xing" in first_frame or b"Info" in first_frame


def _wav_ends_early(raw: BinaryIO, size: int) -> bool:
    """Whether the chunk of samples is declared larger than the rest of the file."""
    is_big_endian = raw.read(12).startswith(b"RIFX")
    while header := raw.read(8):
        declared = int.from_bytes(header[4:], "big" if is_big_endian else "little")
        if header.startswith(b"data"):
            return size - raw.tell() + _MISCOUNTED < declared < _UNKNOWN_BYTES
        raw.seek(declared + declared % 2, os.SEEK_CUR)
    return False


def _nsp_ends_early(raw: BinaryIO, size: int) -> bool:
    declared = int.from_bytes(raw.read(12)[8:], "little")
    return size + _MISCOUNTED < declared


def _ogg_ends_early(raw: BinaryIO, size: int) -> bool:
    """Whether the last page is incomplete, or is not marked as the last."""
    raw.seek(max(size - _LARGEST_OGG_PAGE, 0))
    tail = raw.read()
    page = tail[tail.rfind(b"OggS") :]
    if len(page) < 27:
        return True
    is_marked = bool(page[5] & 4)
    header_bytes = 27 + page[26]
    body_bytes = sum(page[27:header_bytes])
    return not is_marked or len(page) < header_bytes + body_bytes


def _webm_ends_early(raw: BinaryIO, size: int) -> bool:
    """Whether the file ends inside an element. A browser leaves the outer sizes unknown, so those are entered."""
    while raw.tell() < size:
        _webm_number(raw)  # the kind of element
        declared, is_unknown = _webm_number(raw)
        if not is_unknown:
            raw.seek(min(declared, size), os.SEEK_CUR)
    return raw.tell() > size


def _webm_number(raw: BinaryIO) -> tuple[int, bool]:
    """The next number, and whether it stands for "unknown". The leading zeros of its first byte count its others."""
    start = raw.tell()
    length = 9 - int.from_bytes(raw.read(1)).bit_length()
    raw.seek(start)
    largest = 2 ** (7 * length) - 1
    number = int.from_bytes(raw.read(length)) & largest
    raw.seek(start + length)
    return number, number == largest


_ENDS_EARLY_BY_FORMAT = {
    "wav": _wav_ends_early,
    "nsp": _nsp_ends_early,
    "ogg": _ogg_ends_early,
    "matroska,webm": _webm_ends_early,
}
