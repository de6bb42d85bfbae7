# What the training scripts need: micromamba create --prefix .tools/training --file training/environment.yml
channels: [conda-forge]
dependencies: [python=3.11, pytorch-cpu>=2.9, py-opencv, numpy, transformers, timm]
