print("The demo is done: training/demo/model-best. Its scores mean nothing, as its corpus is tiny.")
