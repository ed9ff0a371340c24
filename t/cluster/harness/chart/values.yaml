colour: grey
random: false  # put random text into the ConfigMap
lookUp: ""     # a host name to resolve
stuck: false   # add a Service that is never ready
hooks: []      # add a hook for each of these events that ends only when a test says so
image: ""      # add a Deployment
