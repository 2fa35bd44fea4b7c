"""Streams images into ffmpeg, which the `video` extra installs. A standalone build uses the system's ffmpeg."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

lazy import imageio_ffmpeg

from arcade_racer.core import assets
from arcade_racer.core.errors import BadInputError, is_closed_pipe

# One palette per frame, because a palette for the whole clip would hold all of it in memory.
_GIF_FILTER = "split[a][b];[a]palettegen=max_colors=128:stats_mode=single[p];[b][p]paletteuse=new=1:dither=none"
# By default ffmpeg converts with BT.601 and does not tag the stream, while players assume BT.709.
_MP4_FILTER = (
    "crop=trunc(iw/2)*2:trunc(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd,"
    "format=yuv420p,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
)
VIDEO_ARGUMENTS = {
    ".gif": ("-filter_complex", _GIF_FILTER, "-f", "gif"),
    ".mp4": ("-vf", _MP4_FILTER, "-c:v", "libx264", "-preset", "veryfast", "-crf", "21",
             "-movflags", "+faststart", "-f", "mp4"),
}  # fmt: skip
AUDIO_ARGUMENTS = ("-c:a", "aac", "-b:a", "192k")
MAX_ERROR_LENGTH = 300


def find_ffmpeg() -> str:
    """Return the path of the ffmpeg executable, or raise `BadInputError` with instructions to install it."""
    if assets.STANDALONE_DIRECTORY:  # a bundled ffmpeg would be larger than the rest of the build
        if path := shutil.which("ffmpeg", path=assets.STANDALONE_DIRECTORY) or shutil.which("ffmpeg"):
            return path
        raise BadInputError(
            f"GIF and MP4 need the program ffmpeg. Install it, or put it in {assets.STANDALONE_DIRECTORY}"
        )
    try:
        return str(imageio_ffmpeg.get_ffmpeg_exe())
    except ImportError, RuntimeError:  # the import is lazy, so a missing extra fails here
        package = f'-e "{assets.CHECKOUT_DIRECTORY}[video]"' if assets.CHECKOUT_DIRECTORY else '"arcade-racer[video]"'
        raise BadInputError(
            f'GIF and MP4 need the extra "video". Install it with: "{sys.executable}" -m pip install {package}'
        ) from None


def write_video(
    images: Iterable[bytes], size: tuple[int, int], frame_rate: float, path: Path, audio_path: Path | None = None
) -> None:
    """Encode raw RGB `images`, and any WAV file at `audio_path`, as the GIF or MP4 that `path`'s suffix names.

    Run ffmpeg and wait for it, overwriting `path`. Raise `OSError` with its error output if it fails.
    """
    inputs = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{size[0]}x{size[1]}", "-r", str(frame_rate), "-i", "-"]
    if audio_path:
        inputs += ["-i", f"file:{audio_path}", *AUDIO_ARGUMENTS]
    encoding = VIDEO_ARGUMENTS[path.suffix.lower()]
    command = [find_ffmpeg(), "-y", "-loglevel", "error", *inputs, *encoding, f"file:{path}"]
    with tempfile.TemporaryFile() as stderr:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=stderr)
        assert ffmpeg.stdin is not None
        try:
            with ffmpeg.stdin:
                ffmpeg.stdin.writelines(images)
        except OSError as error:
            if not is_closed_pipe(error):  # if ffmpeg has exited, its stderr gives the cause
                raise
        finally:
            ffmpeg.wait()
        if ffmpeg.returncode:
            stderr.seek(0)
            message = stderr.read().decode(errors="replace").strip()
            raise OSError(0, f"ffmpeg failed: {message[-MAX_ERROR_LENGTH:]}")
