import json

import pandas as pd

df = pd.read_csv("orders.csv")
shipped = df[df["status"] == "shipped"].copy()
shipped["revenue"] = shipped["quantity"] * shipped["price"]
print(json.dumps(shipped.groupby("region")["revenue"].sum().to_dict()))
