"""Labels NumPy arrays through ctypes: label_numpy.py MODEL POINTS.npy CODES.npy

POINTS is N x 3, or N x 4 with intensity. PCSEM_LIBRARY names the library if it is not installed.
"""

import ctypes
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_int32, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray

PCSEM_FLOAT64 = 8

pcsem = ctypes.CDLL(os.environ.get("PCSEM_LIBRARY", "libpcsem.so.1"))
pcsem.pcsem_context_error.restype = c_char_p


class Labels(ctypes.Structure):
    """The first fields of pcsem_labels, which the library owns."""

    _fields_ = [("count", c_size_t), ("codes", POINTER(c_int32))]


class Labeller:
    """A model and its buffers. Use one for each thread, and close it."""

    def __init__(self, model_path: str) -> None:
        self.context, self.model = c_void_p(), c_void_p()
        self.infer, self.scene = c_void_p(), c_void_p()
        if pcsem.pcsem_context_create(byref(self.context), None):
            raise MemoryError
        try:
            path = os.fsencode(model_path)
            self.check(pcsem.pcsem_model_load(byref(self.model), self.context, path))
            self.check(pcsem.pcsem_infer_create(byref(self.infer), self.context, self.model, None))
            self.check(pcsem.pcsem_scene_create(byref(self.scene), self.context))
        except RuntimeError:
            self.close()
            raise

    def check(self, status: int) -> None:
        if status:
            raise RuntimeError(os.fsdecode(pcsem.pcsem_context_error(self.context)))

    def label(self, points: NDArray[np.float64]) -> NDArray[np.int32]:
        """Each point's class code, or -1."""
        rows = np.ascontiguousarray(points, dtype=np.float64)
        if rows.ndim != 2 or rows.shape[1] not in (3, 4):
            raise ValueError("the points must be N x 3 or N x 4")
        count, stride = c_size_t(len(rows)), c_size_t(rows.strides[0])
        xyz, fourth = c_void_p(rows.ctypes.data), c_void_p(rows[:, 3:].ctypes.data)
        self.check(pcsem.pcsem_scene_set_points(self.scene, count, PCSEM_FLOAT64, xyz, stride))
        if rows.shape[1] == 4:
            self.check(
                pcsem.pcsem_scene_set_field(self.scene, b"intensity", PCSEM_FLOAT64, fourth, stride)
            )
        labels = POINTER(Labels)()
        self.check(pcsem.pcsem_infer_label(self.infer, self.scene, byref(labels)))
        codes = np.empty(len(rows), dtype=np.int32)
        ctypes.memmove(codes.ctypes.data, labels.contents.codes, codes.nbytes)
        return codes

    def close(self) -> None:
        pcsem.pcsem_scene_free(self.scene)
        pcsem.pcsem_infer_free(self.infer)
        pcsem.pcsem_model_free(self.model)
        pcsem.pcsem_context_free(self.context)
        self.context = self.model = self.infer = self.scene = c_void_p()


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    labeller = Labeller(sys.argv[1])
    try:
        np.save(sys.argv[3], labeller.label(np.load(sys.argv[2])))
    finally:
        labeller.close()


if __name__ == "__main__":
    main()
