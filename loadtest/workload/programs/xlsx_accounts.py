import json

import pandas as pd

df = pd.read_excel("ledger.xlsx")
print(json.dumps(df.groupby("account")["amount"].sum().to_dict()))
