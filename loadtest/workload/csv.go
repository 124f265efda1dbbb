package workload

import (
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
)

func writeOrders(path string, random *rand.Rand, scale float64) (answers, error) {
	revenue, units, statuses := map[string]int{}, map[string]int{}, map[string]int{}
	customers, monthCents, monthRows := map[int]bool{}, map[string]int{}, map[string]int{}
	err := create(path, func(w io.Writer) {
		fmt.Fprintln(w, "order_id,date,region,product,customer,quantity,price,status,note")
		for i := range scaled(2_000_000, scale) {
			month, customer := 1+random.IntN(12), random.IntN(40_000)
			region := pick(random, "north", "south", "east", "west", "central", "overseas")
			status := pick(random, "shipped", "shipped", "shipped", "pending", "returned", "cancelled")
			product := fmt.Sprintf("P%04d", random.IntN(2_000))
			quantity, cents := 1+random.IntN(20), 99+random.IntN(50_000)
			note := pick(random, "", "", "gift", "leave at the door", `"fragile, keep upright"`)
			fmt.Fprintf(w, "%d,2025-%02d-%02d,%s,%s,C%06d,%d,%d.%02d,%s,%s\n",
				1_000_000+i, month, 1+random.IntN(28), region, product, customer, quantity, cents/100, cents%100, status, note)
			if status == "shipped" {
				revenue[region] += quantity * cents
			}
			units[product] += quantity
			statuses[status]++
			customers[customer] = true
			monthCents[strconv.Itoa(month)] += cents
			monthRows[strconv.Itoa(month)]++
		}
	})
	monthly := amounts(monthCents)
	for month, rows := range monthRows {
		monthly[month] /= float64(rows)
	}
	return answers{
		"revenue":   amounts(revenue),
		"products":  commonest(slices.Sorted(maps.Keys(units)), units, 5),
		"customers": map[string]any{"customers": len(customers), "statuses": statuses},
		"monthly":   monthly,
	}, err
}
