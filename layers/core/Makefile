# `sam build` runs this in a copy of the folder. It needs python3.13 with pip, and no Docker.
# SAM does not pass the architecture on. With the wrong one, the functions fail to import pydantic.
LAYER_ARCH ?= aarch64
OUT = $(ARTIFACTS_DIR)/python

build-CoreLayer:
	python3.13 -m pip install --quiet --no-deps --no-compile --only-binary :all: \
		--platform manylinux_2_28_$(LAYER_ARCH) --platform manylinux2014_$(LAYER_ARCH) \
		--target "$(OUT)" --requirement requirements.txt
	cp -R litcoach "$(OUT)/"
	rm -rf "$(OUT)/bin" "$(OUT)/boto3/examples"
	rm -rf "$(OUT)/litcoach/_cli" "$(OUT)/litcoach/_mcp" "$(OUT)/litcoach/__main__.py"
	find "$(OUT)" -name __pycache__ -prune -exec rm -rf {} +
	find "$(OUT)/botocore/data" -mindepth 1 -maxdepth 1 -type d ! -name dynamodb ! -name s3 \
		! -name secretsmanager ! -name ssm ! -name sts -exec rm -rf {} +
	# The layer is read-only and its zip resets file times, so Python could not cache these itself.
	python3.13 -m compileall -q -j 0 --invalidation-mode unchecked-hash "$(OUT)"
