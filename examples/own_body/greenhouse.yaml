name: greenhouse
steps: 1000000
task: greenhouse:Greenhouse
robots: [{name: east}, {name: west}]
