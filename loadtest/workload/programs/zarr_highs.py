import json

import numpy as np
import zarr

cube = zarr.open_array("cube.zarr", mode="r")[:]
print(json.dumps(np.max(cube, axis=(1, 2)).tolist()))
