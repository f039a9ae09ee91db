text: from vars file
