title: A scheme of your own against FISTA and Algorithm 1

data: oxford
repeats: 2
defaults: {model: elm, nodes: 130, penalty: l1, lambda: 0.1, gaps: [1e-2, 1e-3], iterations: 5000}
models:
  - {name: mine, solver: own/adaptive_inertia.py:adaptive_inertia, tau: [0.5/L, 1/L]}
  - solver: [exact, fista, algorithm1]
