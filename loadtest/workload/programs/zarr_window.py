import json

import numpy as np
import zarr

cube = zarr.open_array("cube.zarr", mode="r")[:]
window = cube[:, 100:300, 100:300].astype(np.float64)
print(json.dumps(float(window.mean())))
