package batch

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestInOrderKeepsOrderAndStopsAtTheFirstError(t *testing.T) {
	broken := errors.New("broken")
	var got, want []int
	for n := range 31 * 5 {
		want = append(want, n)
	}
	err := InOrder(t.Context(), 1000, 2, func(_ context.Context, i int, emit func(int)) error {
		for k := range 5 {
			emit(5*i + k)
		}
		if i >= 30 {
			return broken
		}
		return nil
	}, func(_, value int) error {
		got = append(got, value)
		return nil
	})
	if !errors.Is(err, broken) || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
