import json

import pandas as pd

df = pd.read_csv("orders.csv")
summary = {
    "customers": int(df["customer"].nunique()),
    "statuses": df["status"].value_counts().to_dict(),
}
print(json.dumps(summary))
