# NOT YET RUN. The key can only start deploy.sh, which decides everything itself.
name: Deploy
on: workflow_dispatch
permissions: {}
concurrency: deploy
jobs:
  deploy:
    runs-on: ubuntu-latest
    environment: production
    steps:
      - env:
          KEY: ${{ secrets.DEPLOY_KEY }}
          KNOWN_HOSTS: ${{ secrets.DEPLOY_KNOWN_HOSTS }}
          HOST: ${{ vars.DEPLOY_HOST }}
        run: |
          umask 077
          printf '%s\n' "$KEY" >key
          printf '%s\n' "$KNOWN_HOSTS" >known_hosts
          ssh -T -i key -o UserKnownHostsFile=known_hosts -o StrictHostKeyChecking=yes "root@$HOST"
