def main():
    total, x = 0, 0.0
    for i in range(1_000_000):
        total = (total + i * i) % 1000003
        x += i * 0.5
    print(total, x, sum(v * v for v in range(500_000) if v % 3))
main()
