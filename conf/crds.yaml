# The CustomResourceDefinitions. They are one List so that the kinds can share, through YAML
# anchors, the schema of an instance's spec. That schema sets no defaults: they would hide a lower
# layer. docs/reference.md is generated from this file.
apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nextcloudinstances.k8s.bnerd.com
    spec:
      group: k8s.bnerd.com
      scope: Namespaced
      names:
        kind: NextcloudInstance
        plural: nextcloudinstances
        singular: nextcloudinstance
        shortNames: [nci]
        categories: [nextcloud]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - &phaseColumn {name: Phase, type: string, jsonPath: .status.phase}
            - &urlColumn {name: URL, type: string, jsonPath: .status.url}
            - &versionColumn {name: Version, type: string, jsonPath: .status.version}
            - {name: Assigned, type: string, jsonPath: .metadata.labels.assigned}
            - {name: Tenant, type: string, jsonPath: .metadata.labels.tenant}
            - &ageColumn {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
            - &messageColumn
              name: Message
              type: string
              priority: 1
              jsonPath: .status.conditions[?(@.type=="Ready")].message
          schema:
            openAPIV3Schema:
              description: One Nextcloud installation, with its Helm release, volumes and database.
              type: object
              x-kubernetes-validations:
                - rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$')
                  message: >-
                    metadata.name also names a Service and a CronJob; use at most 40 lower-case
                    letters, digits and dashes, starting with a letter
              properties:
                spec:
                  description: What the instance should be. It lies over its profile.
                  type: object
                  properties: &instanceSpec
                    profile: &profile
                      description: >-
                        production (the default), testing, development, or the name of a
                        NextcloudProfile.
                      type: string
                      maxLength: 253
                      pattern: &objectName ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    <<: &layerSpec
                      version:
                        description: >-
                          An exact version, a prefix such as 33, or an alias; stable by default.
                          It is resolved once and then pinned.
                        x-kubernetes-int-or-string: true
                        maxLength: 64
                        pattern: ^[A-Za-z0-9][-A-Za-z0-9._]*$
                      replicas:
                        description: >-
                          The number of pods; 1 by default. 0 suspends the instance and keeps its
                          data. More than 1 needs Redis, a database server and ReadWriteMany.
                        type: integer
                        minimum: 0
                        maximum: 100
                      image:
                        description: Another image than the version map's.
                        type: object
                        properties:
                          repository:
                            description: The image without its tag, with its registry if it has one.
                            type: string
                            maxLength: 255
                            pattern: ^[a-z0-9][-a-zA-Z0-9._:/]*$
                          tag:
                            description: Takes the place of the pinned version's tag.
                            type: string
                            maxLength: 255
                            pattern: ^[a-zA-Z0-9_][-a-zA-Z0-9._@:]*$
                          pullPolicy:
                            description: As in a pod.
                            type: string
                            enum: [Always, IfNotPresent, Never]
                          pullSecrets:
                            description: Names of Secrets with a .dockerconfigjson.
                            type: array
                            maxItems: 8
                            items: &secretName {type: string, maxLength: 253, pattern: *objectName}
                      resources:
                        description: For the Nextcloud container and its cron job.
                        type: object
                        properties:
                          requests: &resourceList
                            description: As in a pod.
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              x-kubernetes-int-or-string: true
                              maxLength: 32
                              pattern: ^[0-9]+(\.[0-9]+)?([KMGTPE]i|[mkMGTPE])?$
                          limits: *resourceList
                      persistence:
                        description: The volume for Nextcloud's code, configuration and files.
                        type: object
                        properties:
                          enabled:
                            description: True by default. Without it, all is lost with the pod.
                            type: boolean
                          size: &size
                            description: Such as 20Gi. It may grow, and never shrink.
                            type: string
                            maxLength: 32
                            pattern: ^[1-9][0-9]*(\.[0-9]+)?[MGTP]i?$
                          storageClass:
                            description: >-
                              The cluster's default if unset, and none if "-". Also for a managed
                              database. Fixed at the install.
                            type: string
                            maxLength: 253
                            pattern: ^(-|[a-z0-9]([-a-z0-9.]*[a-z0-9])?)$
                          accessMode:
                            description: >-
                              ReadWriteOnce by default, or ReadWriteMany with more than one
                              replica. Fixed at the install.
                            type: string
                            enum: [ReadWriteOnce, ReadWriteMany]
                      ingress:
                        description: How it is reached. A change restarts nothing.
                        type: object
                        properties:
                          enabled:
                            description: True by default when there is a host.
                            type: boolean
                          host:
                            description: A DNS name, in any case. It belongs to one instance.
                            type: string
                            maxLength: 253
                            x-kubernetes-validations:
                              - rule: self.matches('^[A-Za-z0-9]([-A-Za-z0-9.]*[A-Za-z0-9])?$')
                                message: >-
                                  give a bare DNS name such as cloud.example.com, without scheme,
                                  port, path or wildcard
                          className:
                            description: The IngressClass; the cluster's default if unset.
                            <<: *secretName
                          annotations:
                            description: >-
                              For the Ingress. On a Nextcloud, only keys that the operator's
                              configuration allows.
                            type: object
                            maxProperties: 64
                            additionalProperties: {type: string, maxLength: 4096}
                          tls:
                            description: HTTPS at the Ingress.
                            type: object
                            properties:
                              enabled:
                                description: True by default when there is a secretName.
                                type: boolean
                              secretName:
                                description: >-
                                  A Secret with tls.crt and tls.key. If unset, the Ingress names
                                  INSTANCE-tls, for cert-manager to fill.
                                <<: *secretName
                      database:
                        description: The database. Its type and place are fixed at the install.
                        type: object
                        x-kubernetes-validations:
                          - rule: >-
                              !(has(self.managed) && self.managed && has(self.credentialsSecret))
                            message: a managed database has no credentialsSecret; remove one of the two
                          - rule: >-
                              !(has(self.managed) && self.managed && has(self.type) &&
                              self.type != 'postgresql')
                            message: only postgresql can be managed; remove managed, or change type
                        properties:
                          type:
                            description: The profile's by default.
                            type: string
                            enum: [postgresql, mysql, sqlite]
                          managed:
                            description: >-
                              One PostgreSQL server beside the instance. True by default for
                              postgresql without a credentialsSecret.
                            type: boolean
                          credentialsSecret:
                            description: >-
                              An external database: a Secret with host, name, user, password and
                              optionally port.
                            <<: *secretName
                          deleteOnCleanup:
                            description: >-
                              Whether deleting an instance that a person made also deletes its
                              volumes and Secrets. An external database is never dropped.
                            type: boolean
                          postgres:
                            description: The managed server.
                            type: object
                            properties:
                              storage:
                                description: Its volume.
                                type: object
                                properties:
                                  size: *size
                      redis:
                        description: Redis, for sessions, locks and the shared cache.
                        type: object
                        properties:
                          enabled: &enabledBySecret
                            description: True by default when there is a credentialsSecret.
                            type: boolean
                          credentialsSecret:
                            description: >-
                              A Secret with host and optionally port and password. Without it, a
                              Redis is run beside the instance.
                            <<: *secretName
                      s3:
                        description: >-
                          S3 as the primary storage, under the prefix NAMESPACE/NAME/. Fixed at the
                          install.
                        type: object
                        properties:
                          enabled: *enabledBySecret
                          credentialsSecret:
                            description: >-
                              A Secret with bucket, accessKey, secretKey and optionally endpoint
                              and region.
                            <<: *secretName
                          bucket:
                            description: Takes the place of the Secret's bucket.
                            type: string
                            maxLength: 255
                            pattern: ^[A-Za-z0-9][-A-Za-z0-9._]*$
                      mail:
                        description: Outgoing mail. A change restarts nothing.
                        type: object
                        properties:
                          enabled: *enabledBySecret
                          credentialsSecret:
                            description: >-
                              A Secret with fromAddress, domain, smtpHost and optionally smtpPort,
                              smtpSecure, smtpAuthType, smtpName and smtpPassword.
                            <<: *secretName
                      settings:
                        description: >-
                          Nextcloud's own configuration. A change restarts nothing, and a key that
                          leaves the spec is unset.
                        type: object
                        properties:
                          system:
                            description: Keys of config.php, each with any JSON value.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                          apps:
                            description: For each app id, its keys with their text.
                            type: object
                            maxProperties: 64
                            additionalProperties:
                              type: object
                              maxProperties: 128
                              additionalProperties: {type: string, maxLength: 16384}
                      helm:
                        description: The official chart, for what no other field covers.
                        type: object
                        properties:
                          version:
                            description: Takes the place of the version map's chart version.
                            type: string
                            maxLength: 64
                            pattern: &chartVersion ^v?[0-9]+\.[0-9]+\.[0-9]+[-+A-Za-z0-9.]*$
                          values:
                            description: Values that lie over all others.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                    admin:
                      description: The admin's login; generated if unset.
                      type: object
                      properties:
                        credentialsSecret:
                          description: >-
                            A Secret with username, password and optionally email. It is applied
                            only when it changes, so a password changed in Nextcloud stays.
                          <<: *secretName
                status:
                  description: What the operator has observed.
                  type: object
                  default: &pending {phase: Pending, observedGeneration: 0}
                  properties:
                    phase:
                      description: >-
                        Pending, Provisioning, Configuring, Ready, Suspended, Failed or Deleting.
                        Failed ends by itself when its cause does.
                      type: string
                    <<: &sharedStatus
                      observedGeneration: &observedGeneration
                        description: The generation of the spec that this status is about.
                        type: integer
                        format: int64
                      url:
                        description: Where it is served.
                        type: string
                      version:
                        description: The version that occ reports.
                        type: string
                      adminSecret:
                        description: A Secret in this object's namespace, with username and password.
                        type: string
                      helmRelease:
                        description: The Helm release.
                        type: object
                        properties:
                          name: {description: Its name., type: string}
                          version: {description: Its revision., type: integer}
                          info:
                            description: What Helm says of it.
                            type: object
                            properties:
                              status: {description: Such as deployed., type: string}
                              description: {description: Of the last operation., type: string}
                              firstDeployed: {description: The install., type: string, format: date-time}
                              lastDeployed: {description: This revision., type: string, format: date-time}
                      conditions: &conditions
                        description: Ready, and the conditions that lead to it.
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [type]
                        items:
                          type: object
                          required: [type, status]
                          properties:
                            type: {description: What it is about., type: string}
                            status: {description: 'True, False or Unknown.', type: string}
                            reason: {description: The cause in one word., type: string}
                            message: {description: The cause and the cure., type: string}
                            lastTransitionTime:
                              description: When the status last changed.
                              type: string
                              format: date-time
                            observedGeneration: *observedGeneration
                    desired:
                      description: What the release and the configuration are to be.
                      type: object
                      properties:
                        version: {description: The pinned version., type: string}
                        release: {description: A digest of the chart version and values., type: string}
                        replicas: {description: The pods that this release has., type: integer}
                        configuration: {description: A digest of all that occ sets., type: string}
                        url: {description: The URL that occ sets., type: string}
                        binding: {description: A digest of the binding's token., type: string}
                        retained: {description: True while it is retained., type: boolean}
                    achieved:
                      description: What has been done. Ready needs both digests to match.
                      type: object
                      properties:
                        release: {description: The digest that Helm applied., type: string}
                        configuration: {description: The digest that occ applied., type: string}
                        pod: {description: The UID of the pod that occ checked., type: string}
                    dependencies:
                      description: Objects elsewhere whose change concerns this instance.
                      type: object
                      properties:
                        secrets: {description: Those that it reads., type: array, items: {type: string}}
                        locks: {description: Those that it waits for., type: array, items: {type: string}}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nextclouds.k8s.bnerd.com
    spec:
      group: k8s.bnerd.com
      scope: Namespaced
      names:
        kind: Nextcloud
        plural: nextclouds
        singular: nextcloud
        shortNames: [nc]
        categories: [nextcloud]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources: {status: {}}
          additionalPrinterColumns:
            - *phaseColumn
            - *urlColumn
            - *versionColumn
            - {name: Instance, type: string, jsonPath: .status.instanceRef.name}
            - *ageColumn
            - *messageColumn
          schema:
            openAPIV3Schema:
              description: A tenant's claim on one instance, taken from a pool or made for it.
              type: object
              properties:
                spec:
                  description: What the tenant asks for. It lies over the pool's template.
                  type: object
                  properties:
                    <<: *instanceSpec
                    poolSelector:
                      description: >-
                        Chooses pools by the labels of their templates. It counts only until the
                        claim is bound. Without it, a fresh instance is made.
                      type: object
                      properties:
                        matchLabels:
                          description: Labels that must all be present.
                          type: object
                          maxProperties: 32
                          additionalProperties: &labelValue
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                        matchExpressions:
                          description: Tests that must all hold.
                          type: array
                          maxItems: 32
                          items:
                            type: object
                            required: [key, operator]
                            x-kubernetes-validations:
                              - rule: >-
                                  (self.operator in ['In', 'NotIn']) ==
                                  (has(self.values) && size(self.values) > 0)
                                message: give values with In and NotIn, and with no other operator
                            properties:
                              key: {description: A label., type: string, maxLength: 317}
                              operator:
                                description: The test.
                                type: string
                                enum: [In, NotIn, Exists, DoesNotExist]
                              values:
                                description: For In and NotIn.
                                type: array
                                maxItems: 64
                                items: *labelValue
                    reclaimPolicy:
                      description: >-
                        What becomes of the instance when this is deleted; the pool's by default.
                        With neither, it is suspended, and deleted after a grace period.
                      type: string
                      enum: &policies [Delete, Retain]
                status:
                  description: The instance's status, as far as it concerns the tenant.
                  type: object
                  default: *pending
                  properties:
                    <<: *sharedStatus
                    phase:
                      description: Pending, Assigning, Configuring, Ready, Suspended or Failed.
                      type: string
                    instanceRef:
                      description: The NextcloudInstance that it is bound to.
                      type: object
                      properties:
                        name: {description: Its name., type: string}
                        namespace: {description: Its namespace., type: string}

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nextcloudpools.k8s.bnerd.com
    spec:
      group: k8s.bnerd.com
      scope: Cluster
      names:
        kind: NextcloudPool
        plural: nextcloudpools
        singular: nextcloudpool
        shortNames: [ncp]
        categories: [nextcloud]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          subresources:
            status: {}
            scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.unassigned}
          additionalPrinterColumns:
            - *phaseColumn
            - {name: Wanted, type: integer, jsonPath: .spec.replicas}
            - {name: Available, type: integer, jsonPath: .status.available}
            - {name: Assigned, type: integer, jsonPath: .status.assigned}
            - *ageColumn
            - *messageColumn
          schema:
            openAPIV3Schema:
              description: A stock of installed instances that wait for tenants.
              type: object
              required: [spec]
              x-kubernetes-validations:
                - rule: size(self.metadata.name) <= 63
                  message: metadata.name becomes a label; use at most 63 characters
              properties:
                spec:
                  description: How many spares to keep, and of what sort.
                  type: object
                  required: [replicas]
                  properties:
                    replicas:
                      description: The number of spares. Assigned instances do not count.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 1000
                    instanceNamespacePattern:
                      description: >-
                        Each instance's namespace, with * for its name; * by default. Without a *,
                        all share one namespace, which is never deleted.
                      type: string
                      maxLength: 63
                      x-kubernetes-validations:
                        - rule: >-
                            self.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$') || (size(self) <= 40 &&
                            self.matches('^([a-z0-9][-a-z0-9]*)?[*]([-a-z0-9]*[a-z0-9])?$'))
                          message: >-
                            give the name of a namespace, or up to 40 such characters with one *
                    template:
                      description: What each instance starts from.
                      type: object
                      properties:
                        metadata:
                          description: For each instance.
                          type: object
                          properties:
                            labels:
                              description: What a poolSelector matches.
                              type: object
                              maxProperties: 32
                              additionalProperties: *labelValue
                              x-kubernetes-validations:
                                - rule: "!('assigned' in self) && !('tenant' in self)"
                                  message: the operator sets assigned and tenant; remove them
                        spec:
                          description: An instance's spec, without a database or admin Secret.
                          type: object
                          properties:
                            <<: *layerSpec
                            profile: *profile
                          x-kubernetes-validations:
                            - rule: "!has(self.database) || !has(self.database.credentialsSecret)"
                              message: >-
                                spares cannot share a database; remove database.credentialsSecret
                            - rule: "!has(self.ingress) || !has(self.ingress.host)"
                              message: spares cannot share a host; set ingress.host on the Nextcloud
                    lifecycle:
                      description: When instances are replaced or deleted.
                      type: object
                      properties:
                        recreateOnProfileChange:
                          description: >-
                            Replace the spares when the template or its profile changes. Otherwise
                            they take the change where they are, if they can.
                          type: boolean
                        maxUnassignedAge:
                          description: Replace a spare at this age, such as 168h or 7d.
                          type: string
                          maxLength: 32
                          x-kubernetes-validations:
                            - rule: self.matches('^([0-9]{1,4}([.][0-9]+)?d|[0-9]{1,5}([.][0-9]+)?h|[0-9]{1,7}([.][0-9]+)?[ms])+$')
                              message: give a duration such as 168h, 7d or 1h30m
                        reclaimPolicy:
                          description: >-
                            For instances whose Nextcloud states none. Each keeps the one that held
                            when it was claimed.
                          type: string
                          enum: *policies
                status:
                  description: What the pool holds.
                  type: object
                  default: *pending
                  properties:
                    phase: {description: 'Pending, Scaling, Ready or Failed.', type: string}
                    observedGeneration: *observedGeneration
                    conditions: *conditions
                    replicas: {description: The spares that are wanted., type: integer}
                    ready: {description: 'Ready instances, assigned or not.', type: integer}
                    unassigned: {description: Spares., type: integer}
                    available: {description: Ready spares., type: integer}
                    assigned: {description: Instances that have a tenant., type: integer}
                    instances:
                      description: Every spare, and the 100 newest assigned instances.
                      type: array
                      items:
                        type: object
                        properties:
                          name: {description: Its name., type: string}
                          namespace: {description: Its namespace., type: string}
                          phase: {description: Its phase., type: string}
                          assigned: {description: Whether it has a tenant., type: boolean}
                    creating:
                      description: Spares that are being made at this moment.
                      type: array
                      items: {type: string}
                    replacements:
                      description: Spares replaced for a failed install since the pool was Ready.
                      type: integer

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nextcloudprofiles.k8s.bnerd.com
    spec:
      group: k8s.bnerd.com
      scope: Cluster
      names:
        kind: NextcloudProfile
        plural: nextcloudprofiles
        singular: nextcloudprofile
        shortNames: [ncprofile]
        categories: [nextcloud]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          additionalPrinterColumns:
            - {name: Base, type: string, jsonPath: .spec.base}
            - *ageColumn
          schema:
            openAPIV3Schema:
              description: Defaults for the instances that name it. It may carry a built-in's name.
              type: object
              properties:
                spec:
                  description: The defaults, and what they lie over.
                  type: object
                  properties:
                    base:
                      description: >-
                        The built-in profile below it. By default the one of the same name, else
                        production.
                      type: string
                      enum: [production, testing, development]
                    defaults:
                      description: An instance's spec, without profile and admin.
                      type: object
                      properties: *layerSpec

  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: nextcloudversionmaps.k8s.bnerd.com
    spec:
      group: k8s.bnerd.com
      scope: Cluster
      names:
        kind: NextcloudVersionMap
        plural: nextcloudversionmaps
        singular: nextcloudversionmap
        shortNames: [ncvm]
        categories: [nextcloud]
      versions:
        - name: v1alpha1
          served: true
          storage: true
          additionalPrinterColumns:
            - {name: Stable, type: string, jsonPath: .spec.aliases.stable}
            - {name: Latest, type: string, jsonPath: .spec.aliases.latest}
            - *ageColumn
          schema:
            openAPIV3Schema:
              description: The versions that new instances can have. It lies over a built-in map.
              type: object
              x-kubernetes-validations:
                - rule: self.metadata.name == 'default'
                  message: only the map named default is read; use that name
              properties:
                spec:
                  description: Versions, and other names for them.
                  type: object
                  properties:
                    aliases:
                      description: For each alias, such as stable, a version or a prefix.
                      type: object
                      maxProperties: 64
                      additionalProperties: {x-kubernetes-int-or-string: true, maxLength: 64}
                    versions:
                      description: For each exact version, its chart and image.
                      type: object
                      maxProperties: 512
                      additionalProperties:
                        type: object
                        properties:
                          chartVersion:
                            description: The official chart's version; the built-in one if unset.
                            type: string
                            maxLength: 64
                            pattern: *chartVersion
                          image:
                            description: With its tag; nextcloud:VERSION-apache if unset.
                            type: string
                            maxLength: 512
                            pattern: ^[a-z0-9][-a-zA-Z0-9._:/@]*$
