import pandas as pd

orders = pd.read_csv("examples/orders.csv")
orders["revenue"] = orders["quantity"] * orders["unit_price"]
shipped = orders[orders["status"] == "shipped"]

print(f"{len(shipped)} of {len(orders)} orders shipped")
print(shipped.groupby("region")["revenue"].agg(["count", "sum", "mean"]).round(2))
print("Best seller:", shipped.groupby("product")["quantity"].sum().idxmax())
