"""Thin wrappers of the GL objects that the renderer uses."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from pyglet import gl
from pyglet.graphics.shader import Shader, ShaderProgram

from pathviz.draw.batches import INSTANCE_FLOATS
from pathviz.records import Array, Ints
from pathviz.resources import shipped

_FLOAT = 4  # bytes
_TEXTURE_FORMATS = {  # by type and number of channels
    ("float32", 1): (gl.GL_R32F, gl.GL_RED, gl.GL_FLOAT),
    ("uint8", 1): (gl.GL_R8, gl.GL_RED, gl.GL_UNSIGNED_BYTE),
    ("uint8", 2): (gl.GL_RG8, gl.GL_RG, gl.GL_UNSIGNED_BYTE),
    ("uint8", 4): (gl.GL_RGBA8, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE),
}


def _new(generate: Callable[..., None]) -> Any:
    name = gl.GLuint()
    generate(1, name)
    return name


class Program:
    """A shader program. Both stages are in one file of shaders/, to which common.glsl is prepended."""

    def __init__(self, name: str) -> None:
        source = "".join((shipped("shaders") / f"{part}.glsl").read_text("utf-8") for part in ("common", name))
        stages = (
            Shader(f"#version 330 core\n#define {stage.upper()}\n{source}", stage) for stage in ("vertex", "fragment")
        )
        self._program = ShaderProgram(*stages)
        self._locations = {
            name: gl.glGetUniformLocation(self._program.id, name.encode()) for name in self._program.uniforms
        }

    def use(self, **uniforms: Any) -> None:
        """Activates the program and sets its uniforms, ignoring any that the shader does not use."""
        gl.glUseProgram(self._program.id)
        unit = 0
        for name, value in uniforms.items():
            if (location := self._locations.get(name)) is None:
                continue
            if isinstance(value, Texture):
                value.bind(unit)
                gl.glUniform1i(location, unit)
                unit += 1
            elif isinstance(value, np.ndarray):
                gl.glUniformMatrix4fv(location, 1, True, (gl.GLfloat * 16)(*value.ravel().tolist()))
            else:
                numbers = value if isinstance(value, tuple) else (value,)
                getattr(gl, f"glUniform{len(numbers)}f")(location, *numbers)


class Texture:
    def __init__(self, pixels: Array, smooth: bool = False, mipmaps: bool = False) -> None:
        self._name = _new(gl.glGenTextures)
        self.upload(pixels)
        sampling = gl.GL_LINEAR if smooth else gl.GL_NEAREST
        gl.glTexParameteri(gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MAG_FILTER, sampling)
        gl.glTexParameteri(
            gl.GL_TEXTURE_2D, gl.GL_TEXTURE_MIN_FILTER, gl.GL_LINEAR_MIPMAP_NEAREST if mipmaps else sampling
        )
        for axis in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, axis, gl.GL_CLAMP_TO_EDGE)
        if mipmaps:
            gl.glGenerateMipmap(gl.GL_TEXTURE_2D)

    def upload(self, pixels: Array) -> None:
        pixels = np.ascontiguousarray(np.atleast_3d(pixels))
        height, width, channels = pixels.shape
        stored, layout, kind = _TEXTURE_FORMATS[pixels.dtype.name, channels]
        self.bind(0)
        gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
        gl.glPixelStorei(gl.GL_UNPACK_ROW_LENGTH, 0)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, stored, width, height, 0, layout, kind, pixels.ctypes.data)

    def bind(self, unit: int) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._name)

    def delete(self) -> None:
        gl.glDeleteTextures(1, self._name)


class DepthMap(Texture):
    """A square texture of depths, which is drawn into and then read."""

    def __init__(self, side: int) -> None:
        super().__init__(np.zeros((1, 1), np.float32))
        self._side, self._framebuffer = side, _new(gl.glGenFramebuffers)
        depths = gl.GL_DEPTH_COMPONENT
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_DEPTH_COMPONENT24, side, side, 0, depths, gl.GL_UNSIGNED_INT, None)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_DEPTH_ATTACHMENT, gl.GL_TEXTURE_2D, self._name, 0)
        gl.glDrawBuffer(gl.GL_NONE)
        gl.glReadBuffer(gl.GL_NONE)

    def begin_drawing(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._framebuffer)
        gl.glViewport(0, 0, self._side, self._side)
        gl.glClear(gl.GL_DEPTH_BUFFER_BIT)

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, self._framebuffer)
        super().delete()


class StaticTriangles:
    """Triangles that are sent to the GPU once. `widths` divides the floats of a vertex into attributes."""

    def __init__(self, vertices: Array, widths: Sequence[int]) -> None:
        self._array, self._buffer = _new(gl.glGenVertexArrays), _new(gl.glGenBuffers)
        gl.glBindVertexArray(self._array)
        _fill(gl.GL_ARRAY_BUFFER, self._buffer, vertices, gl.GL_STATIC_DRAW)
        for i, width in enumerate(widths):
            gl.glEnableVertexAttribArray(i)
            gl.glVertexAttribPointer(i, width, gl.GL_FLOAT, False, sum(widths) * _FLOAT, sum(widths[:i]) * _FLOAT)

    def draw(self, starts: Ints, ends: Ints) -> None:
        """Draws ranges of the triangles, which are in rising order. Ranges that touch are joined."""
        starts, ends = starts[ends > starts], ends[ends > starts]
        starts, ends = np.setdiff1d(starts, ends, assume_unique=True), np.setdiff1d(ends, starts, assume_unique=True)
        firsts, counts = (3 * starts).astype(np.int32), (3 * (ends - starts)).astype(np.int32)
        gl.glBindVertexArray(self._array)
        pointers = (one.ctypes.data_as(ctypes.POINTER(gl.GLint)) for one in (firsts, counts))
        gl.glMultiDrawArrays(gl.GL_TRIANGLES, *pointers, len(firsts))

    def delete(self) -> None:
        gl.glDeleteVertexArrays(1, self._array)
        gl.glDeleteBuffers(1, self._buffer)


class InstancedMesh:
    """Triangles, drawn once for each instance."""

    def __init__(self, corners: Array, normals: Array, triangles: Array) -> None:
        self._array, self._count = _new(gl.glGenVertexArrays), triangles.size
        self._buffers = [_new(gl.glGenBuffers) for _ in range(3)]
        gl.glBindVertexArray(self._array)
        _fill(gl.GL_ELEMENT_ARRAY_BUFFER, self._buffers[0], triangles.astype(np.uint32), gl.GL_STATIC_DRAW)
        _fill(gl.GL_ARRAY_BUFFER, self._buffers[1], np.hstack([corners, normals]).astype(np.float32), gl.GL_STATIC_DRAW)
        _attributes(first=0, count=2, width=3, divisor=0)
        gl.glBindBuffer(gl.GL_ARRAY_BUFFER, self._buffers[2])
        _attributes(first=2, count=INSTANCE_FLOATS // 4, width=4, divisor=1)

    def draw(self, instances: Array) -> None:
        if len(instances):
            gl.glBindVertexArray(self._array)
            _fill(gl.GL_ARRAY_BUFFER, self._buffers[2], instances, gl.GL_STREAM_DRAW)
            gl.glDrawElementsInstanced(gl.GL_TRIANGLES, self._count, gl.GL_UNSIGNED_INT, None, len(instances))

    def delete(self) -> None:
        gl.glDeleteVertexArrays(1, self._array)
        for buffer in self._buffers:
            gl.glDeleteBuffers(1, buffer)


def _fill(target: int, buffer: Any, data: Array, usage: int) -> None:
    data = np.ascontiguousarray(data)
    gl.glBindBuffer(target, buffer)
    gl.glBufferData(target, data.nbytes, data.ctypes.data, usage)


def _attributes(first: int, count: int, width: int, divisor: int) -> None:
    for i in range(count):
        gl.glEnableVertexAttribArray(first + i)
        gl.glVertexAttribPointer(first + i, width, gl.GL_FLOAT, False, count * width * _FLOAT, i * width * _FLOAT)
        gl.glVertexAttribDivisor(first + i, divisor)


class RenderTarget:
    """An off-screen framebuffer."""

    def __init__(self, width: int, height: int, samples: int = 0) -> None:
        self.size, self.samples = (width, height), samples
        self._name, self._buffers = _new(gl.glGenFramebuffers), [_new(gl.glGenRenderbuffers) for _ in range(2)]
        self.bind()
        parts = ((gl.GL_RGBA8, gl.GL_COLOR_ATTACHMENT0), (gl.GL_DEPTH_COMPONENT24, gl.GL_DEPTH_ATTACHMENT))
        for buffer, (stored, attachment) in zip(self._buffers, parts, strict=True):
            gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, buffer)
            gl.glRenderbufferStorageMultisample(gl.GL_RENDERBUFFER, samples, stored, width, height)
            gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, attachment, gl.GL_RENDERBUFFER, buffer)

    def bind(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._name)
        gl.glViewport(0, 0, *self.size)

    def copy_to(self, other: "RenderTarget | None", x: int = 0, y: int = 0) -> None:
        """Copies the pixels to another target, or to the window if it is None. x and y count from the bottom left."""
        width, height = self.size
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._name)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, 0 if other is None else other._name)
        gl.glBlitFramebuffer(0, 0, width, height, x, y, x + width, y + height, gl.GL_COLOR_BUFFER_BIT, gl.GL_NEAREST)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    def copy_with_depth_to(self, other: "RenderTarget") -> None:
        """Copies the pixels and their depths to a target of the same size and samples, and binds that one."""
        gl.glBindFramebuffer(gl.GL_READ_FRAMEBUFFER, self._name)
        gl.glBindFramebuffer(gl.GL_DRAW_FRAMEBUFFER, other._name)
        whole = (0, 0, *self.size)
        gl.glBlitFramebuffer(*whole, *whole, gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT, gl.GL_NEAREST)
        other.bind()

    def read(self) -> Array:
        self.bind()
        return read_pixels(*self.size)

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, self._name)
        for buffer in self._buffers:
            gl.glDeleteRenderbuffers(1, buffer)


def read_pixels(width: int, height: int) -> Array:
    """Returns the bound framebuffer's pixels as RGB, indexed [y, x] from the top."""
    pixels = np.empty((height, width, 4), np.uint8)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    return pixels[::-1, :, :3].copy()
