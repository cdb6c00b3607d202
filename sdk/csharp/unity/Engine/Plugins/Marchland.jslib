// The browser's side of WebGLTransport.cs. It keeps to ES5, which is what Unity 2021.3 accepts in a plug-in.
// Emscripten copies each member on its own, so whatever they share is in $Marchland.
var MarchlandLibrary = {
  $Marchland: {
    CONNECTING: 0,
    OPEN: 1,
    CLOSED: 2,
    UNREADABLE: 3,
    MAX_MESSAGE_BYTES: 16777216,
    // A game in a hidden tab may stop reading. Past this much, its connection is dropped, and it resumes later.
    MAX_QUEUED_BYTES: 33554432,
    NORMAL_CLOSURE: 1000,

    connections: {},
    lastId: 0,

    end: function (connection, state) {
      connection.state = state;
      connection.socket.onopen = null;
      connection.socket.onmessage = null;
      connection.socket.onclose = null;
      connection.socket.close(Marchland.NORMAL_CLOSURE);
    },

    enqueue: function (connection, data) {
      if (typeof data === "string" || data.byteLength > Marchland.MAX_MESSAGE_BYTES) {
        Marchland.end(connection, Marchland.UNREADABLE);
      } else if (connection.queuedBytes + data.byteLength > Marchland.MAX_QUEUED_BYTES) {
        Marchland.end(connection, Marchland.CLOSED);
      } else {
        connection.messages.push(new Uint8Array(data));
        connection.queuedBytes += data.byteLength;
      }
    },
  },

  // Returns the connection's id, or 0 if the browser refuses the URL.
  MarchlandOpen: function (url) {
    var connection = { socket: null, state: Marchland.CONNECTING, messages: [], queuedBytes: 0 };
    try {
      connection.socket = new WebSocket(UTF8ToString(url));
    } catch (error) {
      console.error(error);
      return 0;
    }
    connection.socket.binaryType = "arraybuffer";
    connection.socket.onopen = function () {
      connection.state = Marchland.OPEN;
    };
    connection.socket.onmessage = function (event) {
      Marchland.enqueue(connection, event.data);
    };
    connection.socket.onclose = function () {
      connection.state = Marchland.CLOSED;
    };
    Marchland.lastId += 1;
    Marchland.connections[Marchland.lastId] = connection;
    return Marchland.lastId;
  },

  MarchlandState: function (id) {
    var connection = Marchland.connections[id];
    return connection ? connection.state : Marchland.CLOSED;
  },

  MarchlandSend: function (id, bytes, offset, length) {
    var start = (bytes >>> 0) + offset;
    var connection = Marchland.connections[id];
    if (connection && connection.state === Marchland.OPEN) {
      // It sends a copy, since a socket refuses memory that is shared between threads.
      connection.socket.send(HEAPU8.slice(start, start + length));
    }
  },

  // Returns the length of the next message, or -1 if there is none.
  MarchlandNextLength: function (id) {
    var connection = Marchland.connections[id];
    return connection && connection.messages.length > 0 ? connection.messages[0].length : -1;
  },

  // Moves the next message to memory that has room for it.
  MarchlandReceive: function (id, destination) {
    var connection = Marchland.connections[id];
    var message = connection.messages.shift();
    connection.queuedBytes -= message.length;
    HEAPU8.set(message, destination >>> 0);
  },

  MarchlandClose: function (id) {
    var connection = Marchland.connections[id];
    if (connection) {
      Marchland.end(connection, Marchland.CLOSED);
      delete Marchland.connections[id];
    }
  },
};

autoAddDeps(MarchlandLibrary, "$Marchland");
mergeInto(LibraryManager.library, MarchlandLibrary);
