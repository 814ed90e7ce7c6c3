name: tidy
duration: 300
task: {name: "tidy.py:Tidy", sight: 1.5}
map: {size: [6, 5]}
robots: 3
