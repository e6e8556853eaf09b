"""varied.py SECONDS [ROUNDS]: works in many different parts of the interpreter and its libraries.

It runs for SECONDS of CPU time and at least ROUNDS rounds. With ROUNDS it prints the time it took.
"""
import ast, collections, decimal, difflib, hashlib, heapq, json, pickle, random, re, sys, time, zlib

with open(heapq.__file__, encoding="utf-8") as file:
    source = file.read()
words = source.split()
random.seed(1)
rows = [{"id": n, "name": random.choice(words), "score": random.random()} for n in range(2000)]

rounds = int(sys.argv[2]) if sys.argv[2:] else 0

while rounds > 0 or time.process_time() < float(sys.argv[1]):
    rounds -= 1
    compile(ast.unparse(ast.parse(source)), "source", "exec")
    json.loads(json.dumps(rows))
    pickle.loads(pickle.dumps(rows))
    re.sub(r"(\w+)\((.*?)\)", r"\2:\1", source)
    collections.Counter(word.lower() for word in words).most_common(50)
    sorted(rows, key=lambda row: (row["name"], row["score"]))
    heapq.nsmallest(100, (f"{row['score']:.6f} {row['name']!r}" for row in rows))
    difflib.SequenceMatcher(None, words[:600], words[300:900]).ratio()
    hashlib.sha256(zlib.decompress(zlib.compress(source.encode()))).hexdigest()
    sum(decimal.Decimal(n).sqrt() for n in range(300))
    str(pow(3, 8000) // pow(7, 1000))

if sys.argv[2:]:
    print(time.process_time())
