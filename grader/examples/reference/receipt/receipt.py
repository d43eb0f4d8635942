import sys

with open(sys.argv[1]) as file:
    prices = {item: int(price) for item, price in map(str.split, file)}

# BEGIN SOLUTION
total = 0
while item := input("Item: "):
    if item not in prices:
        print(f"No such item: {item}")
        sys.exit(1)
    total += prices[item]
print(f"Total: {total}")
# END SOLUTION
