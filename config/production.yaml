# A small factory, from Apeldoorn (2015). Eight workers make ten products. Each product then goes
# through three analyses, and a worker must monitor the third.
name: production
runs: 100
learner: {name: chains}
task:
  name: stations
  agents:
    Worker: {count: 8, visits: [Production1, Production2, Monitoring]}
    Product1: {count: 5, size: 1, visits: [Analysis1, Analysis2, Analysis3]}
    Product2: {count: 5, size: 1, priority: 1, visits: [Analysis1, Analysis2, Analysis3]}
  stations:
    Production1: {count: 5, time: 6, space: 1, frequency: 1}
    Production2: {count: 5, time: 5, space: 1, frequency: 1}
    Monitoring: {time: 3, space: 1}
    Analysis1: {time: 1, space: 1, necessity: 1}
    Analysis2: {time: 2, space: 3, necessity: 1}
    Analysis3: {time: 3, space: 1, necessity: 1}
  roads:
    - between: [Production1, Production2]
    - between: [Production2, Monitoring]
    - between: [Analysis1, Analysis2]
    - between: [Analysis2, Analysis3]
  ties:
    - between: [Monitoring, Analysis3]
  releases:
    # A product exists once it has been made.
    - {source: Production1, target: Product1, delay: 6}
    - {source: Production2, target: Product2, delay: 5}
