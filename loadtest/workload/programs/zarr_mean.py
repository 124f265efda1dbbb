import json

import numpy as np
import zarr

cube = zarr.open_array("cube.zarr", mode="r")[:]
print(json.dumps(float(cube.mean(dtype=np.float64))))
