package detect

import "errors"

func openYOLO(string) (detector, error) { return nil, errors.New("not yet") }
