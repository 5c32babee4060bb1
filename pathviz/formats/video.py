"""Writing pictures one after another: as a GIF, an MP4, or numbered PNGs."""

import zlib
from collections.abc import Iterable, Sequence
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from pathviz import limits
from pathviz.errors import error_at
from pathviz.formats import file_kinds
from pathviz.formats.output import Output, Target, replacing

_PALETTE_SAMPLES = 6
_KINDS = {".png": file_kinds.PNG, ".gif": file_kinds.GIF, ".mp4": file_kinds.MP4}


def picture_targets(path: Path, size: tuple[int, int], count: int) -> list[Target]:
    """Returns the files that so many pictures are written to: one, or a numbered PNG for each.

    It refuses what could not be written, so call it before anything is drawn.
    """
    suffix = path.suffix.lower()
    if suffix not in _KINDS:
        raise error_at(path, None, "the name should end in .png, .gif or .mp4")
    if suffix == ".gif" and (pixels := size[0] * size[1] * count) > limits.GIF_PIXELS:
        cause = f"{count:,} pictures of that size are {pixels:,} pixels, over a GIF's limit of {limits.GIF_PIXELS:,}"
        raise error_at(path, None, f"{cause}. Make it shorter or smaller, or an MP4")
    if suffix == ".mp4" and find_spec("av") is None:
        raise error_at(path, None, "MP4 needs PyAV, which is optional. To get it: pip install av")
    if suffix != ".png" or count == 1:
        return [Target(path, _KINDS[suffix])]
    # The user did not name each numbered file, so only pathviz's own pictures are replaced.
    digits = max(len(str(count)), 4)
    return [Target(path.with_stem(f"{path.stem}-{n:0{digits}}"), file_kinds.OUR_PNG) for n in range(1, count + 1)]


def write_pictures(outputs: Sequence[Output], images: Iterable[Image.Image], rate: float) -> None:
    """Writes the images to the files of `picture_targets`, at `rate` pictures a second."""
    suffix = outputs[0].suffix.lower()
    if suffix == ".gif":
        _write_gif(outputs[0], images, rate)
    elif suffix == ".mp4":
        _write_mp4(outputs[0], images, rate)
    else:
        for output, image in zip(outputs, images, strict=True):
            write_png(output, image)


def write_png(path: Output, image: Image.Image) -> None:
    texts = PngInfo()
    texts.add_text("Software", file_kinds.PNG_SOFTWARE)
    with replacing(path) as partial:
        image.save(partial, "PNG", pnginfo=texts)


def _write_gif(path: Output, images: Iterable[Image.Image], rate: float) -> None:
    """Writes a GIF with one palette for all frames, so that the still parts do not flicker or take up space."""
    with replacing(path) as partial:
        packed = [(image.size, zlib.compress(image.tobytes(), 1)) for image in images]

        def unpacked(number: int) -> Image.Image:
            return Image.frombytes("RGB", packed[number][0], zlib.decompress(packed[number][1]))

        (width, height), samples = packed[0][0], range(0, len(packed), len(packed) // _PALETTE_SAMPLES + 1)
        sheet = Image.new("RGB", (width, height * len(samples)))
        for row, number in enumerate(samples):
            sheet.paste(unpacked(number), (0, row * height))
        palette = _palette_of(sheet)
        frames = (unpacked(number).quantize(palette=palette, dither=Image.Dither.NONE) for number in range(len(packed)))
        # A GIF counts in hundredths of a second, so the rounding is spread.
        delays = [10 * (round(100 * (number + 1) / rate) - round(100 * number / rate)) for number in range(len(packed))]
        duration = delays if len(delays) > 1 else 0
        next(frames).save(partial, "GIF", save_all=True, append_images=frames, duration=duration, loop=0)


def _palette_of(sheet: Image.Image) -> Image.Image:
    """Returns a palette with some colours for large areas such as the ground, and the rest for small marks."""
    shares = ((Image.Quantize.MEDIANCUT, 64), (Image.Quantize.MAXCOVERAGE, 191))
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for method, count in shares for part in sheet.quantize(count, method).getpalette() or ()])
    return palette


def _write_mp4(path: Output, images: Iterable[Image.Image], rate: float) -> None:
    import av

    with replacing(path) as partial, partial.open("wb") as file, av.open(file, "w", "mp4") as movie:
        stream = movie.add_stream("h264", Fraction(rate).limit_denominator(1001), {"crf": "18"})
        for number, image in enumerate(images):
            even = image.crop((0, 0, image.width // 2 * 2, image.height // 2 * 2))  # video players need an even size
            if number == 0:
                stream.pix_fmt, (stream.width, stream.height) = "yuv420p", even.size
            movie.mux(stream.encode(av.VideoFrame.from_image(even)))  # type: ignore[no-untyped-call]
        movie.mux(stream.encode())
