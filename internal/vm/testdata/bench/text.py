def words(n):
    for i in range(n):
        yield f"w{i % 500:03d} {i / 7:.2f}"
def main():
    counts, out = {}, ""
    for text in words(150_000):
        word = text[:4].upper()
        counts[word] = counts.get(word, 0) + sum(1 for c in word if c in "0123")
        out += word
    print(len(counts), len(out))
main()
