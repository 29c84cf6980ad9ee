# docker compose -f savedmodels/compose.yaml up
services:
  tf-serving:
    image: tensorflow/serving:2.20.0
    entrypoint: tensorflow_model_server
    command:
      - --port=8500
      - --rest_api_port=8501
      - --model_config_file=/models/models.config
      - --model_config_file_poll_wait_seconds=10
      - --file_system_poll_wait_seconds=1
      - --enable_batching=true
      - --batching_parameters_file=/models/batching.config
    volumes:
      - .:/models:ro
    # TF Serving asks for no token, so only this machine may reach it.
    ports:
      - 127.0.0.1:8500:8500
      - 127.0.0.1:8501:8501
    restart: unless-stopped
