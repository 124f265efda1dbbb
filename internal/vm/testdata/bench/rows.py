lines = [f"{i},region{i % 12},{i % 977 * 0.25},{i % 9}" for i in range(2000)]
totals = {}
for _ in range(100):
    for line in lines:
        key, region, price, quantity = line.strip().split(",")
        row = {"region": region, "price": float(price), "quantity": int(quantity)}
        if row["quantity"] > 2 and row["price"] >= 1.0:
            totals[row["region"]] = totals.get(row["region"], 0.0) + row["price"] * row["quantity"]
print(sorted(totals.items())[0])
