"""The person detector's network, and its export in the form that detect/network.go reads."""

import struct
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

STRIDE = 8  # input pixels for each output cell
NOMINAL = 54  # a person's longer side, in input pixels, when the tracker chooses the scale
SMALLEST, LARGEST = 34, 76  # the sizes that the network answers for
OUTPUTS = 16  # score, centre x and y, log width and height, four postures; the kernel works in sixteens


class Layer(nn.Module):
    """A convolution, batch normalisation and ReLU. Its weight is a matrix, as Muon needs."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1, side: int = 3) -> None:
        super().__init__()
        self.inputs, self.stride, self.side = inputs, stride, side
        self.weight = nn.Parameter(nn.init.kaiming_normal_(torch.empty(outputs, side * side * inputs)))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, x: Tensor) -> Tensor:
        kernel = self.weight.view(-1, self.side, self.side, self.inputs).permute(0, 3, 1, 2)
        return functional.relu(self.norm(functional.conv2d(x, kernel, None, self.stride, self.side // 2)), True)

    def folded(self) -> tuple[Tensor, Tensor]:
        """Return the weight and bias with the normalisation folded in."""
        assert self.norm.running_var is not None and self.norm.running_mean is not None
        gain = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        return self.weight * gain[:, None], self.norm.bias - self.norm.running_mean * gain


class Network(nn.Module):
    """Gives one prediction for each cell, from layers at full detail and at half of it. Output 0 is a score."""

    def __init__(self, fine: list[Layer], coarse: list[Layer], width: int, outputs: int) -> None:
        super().__init__()
        self.fine, self.coarse = nn.Sequential(*fine), nn.Sequential(*coarse)
        self.merge = Layer(width, width)
        self.head = nn.Linear(width, outputs)
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)
        self.head.bias.data[0] = -4

    def forward(self, x: Tensor) -> Tensor:
        """Take and return tensors of batch, row, column and channel."""
        fine = self.fine(x.permute(0, 3, 1, 2))
        merged = self.merge(fine + functional.interpolate(self.coarse(fine), scale_factor=2.0))
        with torch.autocast("cpu", enabled=False):
            out: Tensor = self.head(merged.permute(0, 2, 3, 1).float())
        return out

    @torch.no_grad()
    def export(self, path: Path) -> None:
        """Write each layer as inputs, outputs, side and stride (int32), then biases and weights (float32).

        Weights are ordered by group of 16 outputs, row, column, input and output within the group.
        """
        layers = [(*m.folded(), m.inputs, m.side, m.stride) for m in self.modules() if isinstance(m, Layer)]
        layers.append((self.head.weight, self.head.bias, self.head.in_features, 1, 1))
        with open(path, "wb") as file:
            for weight, bias, inputs, side, stride in layers:
                file.write(struct.pack("<4i", inputs, len(bias), side, stride))
                for values in bias, weight.reshape(-1, 16, weight.shape[1]).transpose(1, 2):
                    file.write(values.detach().numpy().astype("<f4").tobytes())


def person_detector() -> Network:
    """Return the quick look, which reads the picture and its foreground."""
    fine = [Layer(2, 16, 2), Layer(16, 32, 2), Layer(32, 48, 2), Layer(48, 48)]
    return Network(fine, [Layer(48, 80, 2), Layer(80, 80), Layer(80, 80), Layer(80, 48, side=1)], 48, OUTPUTS)
