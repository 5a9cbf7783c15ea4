package main

func Example() {
	main()
	// Output:
	// tick 3: a wolf at x=-8 with health 80
	// tick 4: a wolf at x=0 with health 80
	// tick 5: a wolf at x=8 with health 80
}
