apiVersion: v2
name: shop
description: An ordinary chart of three tiers, a worker and a CronJob
version: 1.0.0
