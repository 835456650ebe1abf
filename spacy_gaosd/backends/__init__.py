"""Running saved weights with NumPy and ONNX Runtime, and no torch."""
