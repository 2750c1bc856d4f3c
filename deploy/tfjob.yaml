# A chief, workers, parameter servers and an evaluator, for Kubeflow's training operator. README.md says what it needs.
apiVersion: kubeflow.org/v1
kind: TFJob
metadata:
  name: reckon
spec:
  runPolicy:
    backoffLimit: 10
    cleanPodPolicy: Running
  tfReplicaSpecs:
    Chief:
      replicas: 1
      # It restarts a task that exits with 128 or more: one that was killed, or that lost a peer (138).
      restartPolicy: ExitCode
      template: &task
        spec:
          terminationGracePeriodSeconds: 120 # for the chief to save
          containers:
            - name: tensorflow # the operator sets TF_CONFIG only in a container of this name
              image: reckon:latest
              imagePullPolicy: IfNotPresent
              command: [reckon, train, /data/job.yaml, --model-dir, /data/model]
              env:
                - name: RECKON_CLUSTER_TOKEN
                  valueFrom:
                    secretKeyRef: {name: reckon, key: token}
              ports:
                - {name: tfjob-port, containerPort: 2222}
              resources:
                limits: {cpu: "4", memory: 8Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: reckon-data}
    Worker:
      replicas: 3
      restartPolicy: ExitCode
      template: *task
    PS:
      replicas: 2
      restartPolicy: ExitCode
      template: *task
    Evaluator:
      replicas: 1
      restartPolicy: ExitCode
      template: *task
