import pandas as pd

df = pd.read_csv("orders.csv")
df["month"] = pd.to_datetime(df["date"]).dt.month
print(df.groupby("month")["price"].mean().to_json(double_precision=12))
