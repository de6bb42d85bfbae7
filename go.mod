module watchd

go 1.26
