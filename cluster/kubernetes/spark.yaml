# A standalone Spark. The secret `smallprint` holds SMALLPRINT_SPARK_SECRET, RAY_AUTH_TOKEN and the AWS_ variables.
apiVersion: v1
kind: Service
metadata:
  name: smallprint-spark
spec:
  # Headless, so that the name is the master's own address, which it must bind.
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app: smallprint-spark-master}
  ports: [{name: spark, port: 7077}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: smallprint-spark-master
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: smallprint-spark-master}
  template:
    metadata:
      labels: {app: smallprint-spark-master}
    spec:
      containers:
        - name: master
          image: smallprint:0.1.0
          command: [python, -m, smallprint.cluster.node, spark-master, "smallprint-spark:7077"]
          # The daemon stops when its input ends.
          stdin: true
          envFrom: [{secretRef: {name: smallprint}}]
          resources:
            limits: {cpu: "1", memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: smallprint-spark-worker
spec:
  replicas: 2
  selector:
    matchLabels: {app: smallprint-spark-worker}
  template:
    metadata:
      labels: {app: smallprint-spark-worker}
    spec:
      containers:
        - name: worker
          image: smallprint:0.1.0
          command: [python, -m, smallprint.cluster.node, spark-worker, "smallprint-spark:7077", --cpus=8, --memory-mb=6000]
          stdin: true
          envFrom: [{secretRef: {name: smallprint}}]
          resources:
            limits: {cpu: "8", memory: 16Gi}
