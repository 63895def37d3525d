# `sam build` runs this in a copy of the folder. It needs python3.13 with pip, and no Docker.
OUT = $(ARTIFACTS_DIR)/python
INSTALL = python3.13 -m pip install --quiet --no-deps --no-compile --only-binary :all:
FOR = --platform manylinux_2_28_$(1) --platform manylinux2014_$(1)

# SAM does not tell a Makefile the architecture, so the layer cannot be allowed to depend on it.
# It holds the native modules of both, whose file names differ, and Python loads the right ones.
build-CoreLayer:
	$(INSTALL) $(call FOR,aarch64) --target "$(OUT)" --requirement requirements.txt
	$(INSTALL) $(call FOR,x86_64) --target "$(OUT).x86_64" --requirement requirements.txt
	cd "$(OUT).x86_64" && find . -name '*.so*' | tar -cf - -T - | tar -xf - -C "$(OUT)"
	cp -R litcoach "$(OUT)/"
	rm -rf "$(OUT).x86_64" "$(OUT)/bin" "$(OUT)/boto3/examples"
	rm -rf "$(OUT)/litcoach/_cli" "$(OUT)/litcoach/_mcp" "$(OUT)/litcoach/__main__.py"
	find "$(OUT)" -name __pycache__ -prune -exec rm -rf {} +
	find "$(OUT)/botocore/data" -mindepth 1 -maxdepth 1 -type d ! -name dynamodb ! -name s3 \
		! -name secretsmanager ! -name sns ! -name ssm ! -name sts -exec rm -rf {} +
	# The layer is read-only and its zip resets file times, so Python could not cache these itself.
	python3.13 -m compileall -q -j 0 --invalidation-mode unchecked-hash "$(OUT)"
