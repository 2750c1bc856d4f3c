  # ./run build-cuda adds these to environment.yml, in place of its LibTorch and its Python.
  - python=3.12
  - pip
  - pip:
      - torch==2.11.*
      - nvidia-cuda-crt==13.0.* # with the next, the headers that would come with nvcc
      - nvidia-cuda-cccl==13.0.*
