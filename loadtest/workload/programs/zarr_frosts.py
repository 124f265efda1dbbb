import json

import numpy as np
import zarr

cube = zarr.open_array("cube.zarr", mode="r")[:]
print(json.dumps(int(np.sum(cube < 0))))
