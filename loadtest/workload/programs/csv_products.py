import json

import pandas as pd

df = pd.read_csv("orders.csv")
best = df.groupby("product")["quantity"].sum().nlargest(5)
print(json.dumps([[product, int(units)] for product, units in best.items()]))
