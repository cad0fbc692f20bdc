# One scan. A pod that fails is started again, and resumes.
apiVersion: batch/v1
kind: Job
metadata:
  name: smallprint-scan
spec:
  backoffLimit: 3
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: driver
          image: smallprint:0.1.0
          command: [smallprint, scan, "s3://crawls/latest", --out, "s3://results/lake", --profile, kubernetes]
          env:
            - name: SPARK_LOCAL_IP
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          envFrom: [{secretRef: {name: smallprint}}]
          resources:
            limits: {cpu: "2", memory: 6Gi}
