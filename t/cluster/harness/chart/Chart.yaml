# The chart of the application tests. It makes no pod unless asked to.
apiVersion: v2
name: demo
version: 1.0.0
