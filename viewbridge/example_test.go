package viewbridge_test

import (
	"context"
	"fmt"

	"watchd/viewbridge"
)

func ExampleLearn() {
	// The side camera has no labels, but half of its clips are paired with the front camera's.
	front, side := newView(0, 0), newView(1, 0.5)
	task := newTask(front, side, 24, 4, 0, true)

	bridge, err := viewbridge.Learn(context.Background(), task)
	if err != nil {
		panic(err)
	}
	fmt.Println(task.Mode(), bridge.Carried, bridge.Refusal())
	model, _ := bridge.Fit(context.Background())
	fmt.Println(model.Classes)
	// Output:
	// paired 12 <nil>
	// [bend walk wave]
}
