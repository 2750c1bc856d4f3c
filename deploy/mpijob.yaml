# Synchronous all-reduce, for Kubeflow's MPI operator. README.md says what it needs.
apiVersion: kubeflow.org/v2beta1
kind: MPIJob
metadata:
  name: reckon
spec:
  mpiImplementation: OpenMPI
  slotsPerWorker: 1
  sshAuthMountPath: /root/.ssh
  runPolicy:
    backoffLimit: 3 # each new try goes on from the last checkpoint
    cleanPodPolicy: Running
  mpiReplicaSpecs:
    Launcher:
      replicas: 1
      restartPolicy: OnFailure
      template:
        spec:
          containers:
            - name: launcher
              image: reckon:latest
              imagePullPolicy: IfNotPresent
              # One rank for each slot of the operator's hostfile.
              command: [mpirun, --allow-run-as-root, --hostfile, /etc/mpi/hostfile, --bind-to, none]
              args: [reckon, train, /data/job.yaml, --model-dir, /data/model]
              # The operator sets these under the names that Open MPI 4 had.
              env:
                - name: PRTE_MCA_prte_keep_fqdn_hostnames
                  value: "true"
                - name: PRTE_MCA_plm_ssh_args
                  value: -o ConnectionAttempts=10 -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null
    Worker:
      replicas: 4
      template:
        spec:
          containers:
            - name: worker
              image: reckon:latest
              imagePullPolicy: IfNotPresent
              # The mounted keys have permissions that sshd would otherwise refuse.
              command: [sh, -c, ssh-keygen -A && exec /usr/sbin/sshd -De -o StrictModes=no -o PasswordAuthentication=no]
              resources:
                limits: {cpu: "4", memory: 8Gi}
              volumeMounts:
                - {name: data, mountPath: /data}
          volumes:
            - name: data
              persistentVolumeClaim: {claimName: reckon-data}
